package tabletserver

import (
	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// A table's schema, with its access lists and the state of its quotas, is kept in
// Chubby. To change it, the master writes it there and then tells every owner that
// METADATA names. A server reads it after claiming a tablet, so it either reads
// the change or is told of it.

// openWithSchema reads the schema of a claimed tablet, and then opens its SSTables.
func (s *server) openWithSchema(t *owned) error {
	catalogue := &protocol.Catalogue{} // the root and METADATA need no entry
	if t.Table >= protocol.FirstUserTable {
		var err error
		if catalogue, _, err = s.catalogue.Read(s.chubby, s.cell); err != nil {
			return err
		}
	}
	schema, err := catalogue.Schema(t.Table)
	if err != nil {
		return protocol.ErrNoTablet
	}
	s.learnSchema(t.Table, schema)
	return s.open(t)
}

func (s *server) handleSetSchema(req *protocol.SetSchemaRequest) (env.Empty, error) {
	err := s.checkAddressee(req.Server)
	if err == nil {
		s.learnSchema(req.Table, req.Schema)
	}
	return env.Empty{}, err
}

// learnSchema puts schema into effect, unless the server knows of a later one.
func (s *server) learnSchema(table protocol.TableID, schema *bigtable.Schema) {
	if known := s.schemas[table]; known != nil && known.Version >= schema.Version {
		return
	}
	s.schemas[table] = schema
	for _, t := range s.tablets {
		if t.Table == table {
			t.data.SetSchema(schema)
		}
	}
}
