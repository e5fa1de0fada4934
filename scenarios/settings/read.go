package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Limits on a file, far above any real use.
const (
	maxFileSize = 4 << 20
	maxValues   = 500_000 // counting each use of an alias
)

// Origins records where each key got its value: "a.yaml:3" or "--set seed=2".
type Origins map[string]string

// Read overwrites the settings that a YAML file names. Errors begin with the
// file's name and the line.
func Read[T any](into *T, origins Origins, name string, file io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return err
	}
	if len(data) > maxFileSize {
		return fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, maxFileSize>>20)
	}
	at := func(line int) string { return name + ":" + strconv.Itoa(max(line, 1)) }
	root, line, err := parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", at(line), err)
	}
	r := reader{origins: origins, seen: map[string]int{}, at: at}
	return r.value(field{value: reflect.ValueOf(into).Elem()}, root)
}

// Set applies the KEY=VALUE of a --set flag, with which its errors begin.
func Set[T any](into *T, origins Origins, assignment string) error {
	origin := "--set " + assignment
	key, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%s: expected KEY=VALUE", origin)
	}
	return assign(into, origins, origin, key, text)
}

// Assign gives one key a value that has come from neither a file nor a flag.
func Assign[T any](into *T, key, text string) error { return assign(into, Origins{}, "", key, text) }

// assign takes the text for YAML, unless the setting is itself text.
func assign[T any](into *T, origins Origins, origin, key, text string) error {
	r := reader{origins: origins, seen: map[string]int{}, at: func(int) string { return origin }}
	f, err := find(field{value: reflect.ValueOf(into).Elem()}, strings.TrimSpace(key))
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if kind := f.value.Kind(); err == nil && (kind == reflect.Struct || kind == reflect.Slice) {
		node, _, err = parse([]byte(text))
	}
	if err != nil {
		return locate(origin, err)
	}
	return r.value(f, node)
}

// parse returns the one document in data, or an error and its line.
func parse(data []byte) (*yaml.Node, int, error) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		syntax, isSyntax := errors.AsType[*yaml.LoadError](err)
		switch {
		case errors.Is(err, io.EOF):
			return root, 0, nil
		case isSyntax:
			line, message := syntax.Mark.Line, "not valid YAML: "+syntax.Message
			if line == 0 { // the text could not be decoded
				line = 1 + bytes.Count(data[:min(syntax.Mark.Index, len(data))], []byte("\n"))
			}
			if begun := syntax.ContextMark.Line; begun > 0 && begun != line {
				message += fmt.Sprintf(" (%s that begins on line %d)", syntax.ContextMsg, begun)
			}
			// Quoting shows up tabs, and spaces that are not plain ones.
			if lines := bytes.Split(data, []byte("\n")); line <= len(lines) && len(lines[line-1]) > 0 {
				message += fmt.Sprintf(", in %.80q", bytes.TrimSuffix(lines[line-1], []byte("\r")))
			}
			return nil, line, errors.New(message)
		case err != nil:
			return nil, 0, err
		case isNull(document.Content[0]):
		case !isNull(root):
			return nil, document.Line, errors.New("a second document begins here, and a file holds only one")
		default:
			root = document.Content[0]
		}
	}
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// find returns the setting or section at a dotted path below parent.
func find(parent field, path string) (field, error) {
	f := parent
	for name := range strings.SplitSeq(path, ".") {
		key := strings.TrimPrefix(f.key+"."+name, ".")
		switch f.value.Kind() {
		case reflect.Struct:
			within := fields(f.value)
			i := slices.IndexFunc(within, func(g field) bool { return g.key == name })
			if i < 0 {
				return f, unknownKey(f, name)
			}
			f = within[i]
		case reflect.Slice:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= f.value.Len() {
				return f, fmt.Errorf("%s is a list of %d, counted from 0, with no item %q", f.key, f.value.Len(), name)
			}
			// Copies of the settings share their lists, so this one gets its own.
			f.value.Set(reflect.AppendSlice(reflect.Zero(f.value.Type()), f.value))
			f.value = f.value.Index(i)
		default:
			return f, fmt.Errorf("%s takes %s and has no key %q", f.key, describe(f.value.Type()), name)
		}
		f.key = key
	}
	return f, nil
}

// unknownKey suggests the nearest key of the section, or one of that very name
// further down, which is what a missing indent looks like.
func unknownKey(section field, name string) error {
	prefix := strings.TrimPrefix(section.key+".", ".")
	var valid []string
	for _, f := range fields(section.value) {
		valid = append(valid, prefix+f.key)
	}
	for _, f := range leaves(section.value, prefix) {
		if strings.HasSuffix(f.key, "."+name) {
			valid = []string{f.key}
			break
		}
	}
	return OneOf("key", prefix+name, valid)
}

// A reader copies a YAML tree into settings.
type reader struct {
	origins Origins
	at      func(line int) string
	seen    map[string]int // the line of each key so far
	values  int
}

func (r *reader) fail(n *yaml.Node, key string, err error) error {
	if key != "" {
		err = &KeyError{key, err}
	}
	return locate(r.at(n.Line), err)
}

func (r *reader) value(f field, n *yaml.Node) error {
	if r.values++; r.values > maxValues {
		return r.fail(n, "", fmt.Errorf("the file has more than the limit of %d values", maxValues))
	}
	r.origins[f.key] = r.at(n.Line)
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	switch kind := f.value.Kind(); {
	case isNull(n):
		return nil
	case kind == reflect.Struct && n.Kind == yaml.MappingNode:
		return r.section(f, n)
	case kind == reflect.Slice && n.Kind == yaml.SequenceNode:
		return r.list(f, n.Content)
	case kind == reflect.Slice && n.Kind == yaml.ScalarNode && !isSection(f.value.Type().Elem()):
		return r.list(f, []*yaml.Node{n})
	case n.Kind == yaml.SequenceNode:
		return r.fail(n, f.key, fmt.Errorf("expected %s, found a list", describe(f.value.Type())))
	case n.Kind == yaml.MappingNode:
		return r.fail(n, f.key, fmt.Errorf("expected %s, found keys with values", describe(f.value.Type())))
	case kind == reflect.Struct || kind == reflect.Slice:
		return r.fail(n, f.key, mismatch(f.value.Type(), n.Value))
	}
	if err := parseScalar(f, n.Value); err != nil {
		return r.fail(n, f.key, err)
	}
	return nil
}

func (r *reader) section(parent field, n *yaml.Node) error {
	pairs := slices.Collect(slices.Chunk(n.Content, 2))
	// What "<<" merges in comes first, so that the section's own keys override it.
	if i := slices.IndexFunc(pairs, func(pair []*yaml.Node) bool { return pair[0].ShortTag() == "!!merge" }); i >= 0 {
		if err := r.merge(parent, pairs[i][1]); err != nil {
			return err
		}
		pairs = slices.Delete(pairs, i, i+1)
	}
	for _, pair := range pairs {
		key, value := pair[0], pair[1]
		f, err := find(parent, key.Value)
		if err != nil {
			return r.fail(key, "", err)
		}
		if line, repeated := r.seen[f.key]; repeated {
			return r.fail(key, f.key, fmt.Errorf("already given on line %d", line))
		}
		r.seen[f.key] = key.Line
		if err := r.value(f, value); err != nil {
			return err
		}
		r.origins[f.key] = r.at(key.Line)
	}
	return nil
}

func (r *reader) merge(section field, from *yaml.Node) error {
	if _, nested := r.seen["<<"]; nested {
		return r.fail(from, section.key, errors.New("what << merges in may not itself use <<"))
	}
	seen := r.seen
	defer func() { r.seen = seen }()
	r.seen = map[string]int{"<<": from.Line}
	return r.value(section, from)
}

func (r *reader) list(f field, items []*yaml.Node) error {
	items = slices.DeleteFunc(slices.Clone(items), isNull)
	f.value.Set(reflect.MakeSlice(f.value.Type(), len(items), len(items)))
	for i, n := range items {
		item := field{key: f.key + "." + strconv.Itoa(i), signed: f.signed, value: f.value.Index(i)}
		if err := r.value(item, n); err != nil {
			return err
		}
	}
	return nil
}
