package spec

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a history file.
const (
	maxLine = 64 << 20 // bytes
	maxOps  = 5_000_000
)

// ReadHistory reads JSON Lines. It passes over blank lines and those that begin
// with # or //. An error gives fileName, the line and the cause.
func ReadHistory(r io.Reader, fileName string) (*History, error) {
	lines := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxLine)
	p := newParser()
	for number := 1; ; number++ {
		data, err := lines.ReadSlice('\n')
		last := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			err = fmt.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
		case err == nil || last:
			err = p.add(bytes.TrimSpace(data), number)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", fileName, number, err)
		}
		if last && p.fed == 0 {
			return nil, fmt.Errorf("%s: the file is empty, so there is nothing to check", fileName)
		}
		if last {
			return &History{Families: p.families, Ops: slices.Concat(p.blocks...)}, nil
		}
	}
}

// parser feeds one strict decoder a line at a time.
type parser struct {
	source   bytes.Reader
	decoder  *json.Decoder
	fed      int64
	line     line
	families []Family
	blocks   [][]Op // one slice would be copied many times as it grew
	count    int
}

const opsPerBlock = 1024

func newParser() *parser {
	p := &parser{}
	p.decoder = json.NewDecoder(&p.source)
	p.decoder.DisallowUnknownFields()
	return p
}

func (p *parser) add(data []byte, number int) error {
	if len(data) == 0 || data[0] == '#' || bytes.HasPrefix(data, []byte("//")) {
		return nil
	}
	if err := p.decode(data); err != nil {
		return err
	}
	if p.line.Format != nil || p.line.Families != nil {
		if err := p.header(&p.line); err != nil || p.line.Op == "" {
			return err
		}
	}
	if p.count == maxOps {
		return fmt.Errorf("the history has more than the limit of %d operations", maxOps)
	}
	op, err := p.line.op()
	op.Line = number
	if p.count%opsPerBlock == 0 {
		p.blocks = append(p.blocks, make([]Op, 0, opsPerBlock))
	}
	last := &p.blocks[len(p.blocks)-1]
	*last = append(*last, op)
	p.count++
	return err
}

func (p *parser) decode(data []byte) error {
	switch {
	case !utf8.Valid(data):
		return errors.New(`the line is not UTF-8; save the file as UTF-8, and write other bytes as {"base64": "..."}`)
	case data[0] != '{':
		return fmt.Errorf("each line must be one JSON object, and this one is %s", quote(string(data)))
	}
	p.source.Reset(data)
	p.fed += int64(len(data))
	p.line = line{}
	err := p.decoder.Decode(&p.line)
	foreign := err != nil && strings.HasPrefix(err.Error(), unknownField)
	switch {
	case (err == nil || foreign) && p.decoder.InputOffset() != p.fed:
		return errors.New("there is more after the JSON object; each line must hold one and nothing else")
	case foreign && forms[p.line.Op].column && p.line.Mutations == nil:
		return p.decodeAmongOthers(data)
	}
	return plainly(err)
}

// unknownField begins the decoder's error for a key that it does not know.
const unknownField = "json: unknown field "

// decodeAmongOthers reads a one-column operation to which another tool has added
// keys. Of the keys that decide its meaning only "table" is optional, so a slip in
// any other is caught when that one is found to be missing.
func (p *parser) decodeAmongOthers(data []byte) error {
	p.line = line{}
	if err := json.Unmarshal(data, &p.line); err != nil || p.line.Table.given || p.line.missing(forms[p.line.Op]) != "" {
		return plainly(err)
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if len(key) < 2*len("table") && levenshtein.ComputeDistance(strings.ToLower(key), "table") <= 2 {
			return fmt.Errorf(`unknown key %q; write "table", or give that as well`, key)
		}
	}
	return nil
}

// plainly rewords the decoder's errors, which speak of Go's types.
func plainly(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the line ends before its JSON object does; each operation must be on one line")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not JSON: %w", syntax)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := "a 64-bit integer"
		switch mismatch.Type.Kind() {
		case reflect.String:
			want = "a string"
		case reflect.Bool:
			want = "true or false"
		case reflect.Slice:
			want = "a list"
		case reflect.Struct:
			want = "an object"
		}
		return fmt.Errorf("%q must be %s, not %s", mismatch.Field, want, mismatch.Value)
	}
	if key, ok := strings.CutPrefix(err.Error(), unknownField); ok {
		return fmt.Errorf("unknown key %.80s", key)
	}
	return err
}

func (p *parser) header(l *line) error {
	if l.Format == nil {
		return errors.New(`a header needs "format"`)
	}
	if *l.Format != Format {
		return fmt.Errorf("the history has format %d, and this version of Tabletop reads format %d", *l.Format, Format)
	}
	for _, j := range l.Families {
		if !j.Name.Present || j.Versions == nil || *j.Versions < 0 {
			return errors.New(`a family needs "name" and "versions", which is 0 (keep all) or more`)
		}
		f := Family{j.Table.Data, j.Name.Data, *j.Versions}
		if slices.ContainsFunc(p.families, func(g Family) bool { return g.Table == f.Table && g.Name == f.Name && g != f }) {
			return fmt.Errorf("family %s was declared before, with another number of versions", name(f.Name))
		}
		p.families = append(p.families, f)
	}
	return nil
}
