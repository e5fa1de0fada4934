package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Check calls validate, and begins any error with the origin of the setting that
// is to blame.
func Check[T any](value, defaults *T, origins Origins, validate func(*T) error) error {
	err := validate(value)
	if err == nil {
		return nil
	}
	key := ""
	if keyed, ok := errors.AsType[*KeyError](err); ok {
		key = keyed.Key
	}
	// An error may name only a section, or a key that was left at its default. The
	// culprit is then a setting without which the error would be different.
	suspects := Changed(value, defaults)
	within := slices.DeleteFunc(slices.Clone(suspects), func(s string) bool { return !strings.HasPrefix(s, key+".") })
	if origins.of(key) == origins[""] || len(within) > 0 {
		for _, suspect := range append(within, suspects...) {
			without := *value
			Copy(&without, defaults, suspect)
			if other := validate(&without); origins[suspect] != "" && (other == nil || other.Error() != err.Error()) {
				key = suspect
				break
			}
		}
	}
	return locate(origins.of(key), err)
}

// locate begins err with its origin, if it has one.
func locate(origin string, err error) error {
	if origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", origin, err)
}

// of returns the origin of key, or else of the nearest section around it.
func (o Origins) of(key string) string {
	for key != "" && o[key] == "" {
		key = key[:max(strings.LastIndex(key, "."), 0)]
	}
	return o[key]
}
