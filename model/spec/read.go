package spec

import (
	"bufio"
	"bytes"
	"cmp"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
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
	p := &parser{}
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
		if last && !p.begun {
			return nil, fmt.Errorf("%s: the file is empty, so there is nothing to check", fileName)
		}
		if last {
			return &History{Families: p.families, Ops: slices.Concat(p.blocks...)}, nil
		}
	}
}

// parser takes a history a line at a time.
type parser struct {
	begun    bool
	line     line
	families []Family
	blocks   [][]Op // one slice would be copied many times as it grew
	count    int
}

const opsPerBlock = 1024

// How a line is decoded: with keys that are unknown ignored, or refused.
var (
	lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsonv1.FormatDurationAsNano(true))
	strict  = json.JoinOptions(lenient, json.RejectUnknownMembers(true))
)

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
	p.begun, p.line = true, line{}
	err := json.Unmarshal(data, &p.line, strict)
	if errors.Is(err, json.ErrUnknownName) {
		return p.decodeAmongOthers(data, plainly(err))
	}
	return plainly(err)
}

// decodeAmongOthers reads a one-column operation to which another tool has added
// keys, and gives any other the refusal. Of the keys that decide its meaning only "table"
// is optional, so a slip in any other is caught when that one is found to be missing.
func (p *parser) decodeAmongOthers(data []byte, refusal error) error {
	p.line = line{}
	switch err := json.Unmarshal(data, &p.line, lenient); {
	case err != nil:
		return plainly(err)
	case !forms[p.line.Op].column || p.line.Mutations != nil:
		return refusal
	case p.line.Table.given || p.line.missing(forms[p.line.Op]) != "":
		return nil
	}
	var keys map[string]jsontext.Value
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
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the line ends before its JSON object does; each operation must be on one line")
		case errors.Is(err, jsontext.ErrDuplicateName):
			return fmt.Errorf("the key %.80q is given twice", syntax.JSONPointer.LastToken())
		}
		return fmt.Errorf("not JSON: %w", syntax.Err)
	}
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok || mismatch.GoType == nil {
		return err
	}
	key, want := strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "a 64-bit integer"
	switch kind := mismatch.GoType.Kind(); {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("unknown key %.80q", key)
	case errors.Is(err, errText):
		return mismatch.Err
	case kind == reflect.String:
		want = "a string"
	case kind == reflect.Bool:
		want = "true or false"
	case kind == reflect.Slice:
		want = "a list"
	case kind == reflect.Struct:
		want = "an object"
	}
	return fmt.Errorf("%q must be %s, not %.80s", key, want, cmp.Or(string(mismatch.JSONValue), mismatch.JSONKind.String()))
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
