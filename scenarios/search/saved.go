package search

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// Build identifies the code of a program. That is its version, and if the source may
// differ from any commit's, a digest of the executable.
type Build string

// ThisBuild returns the Build of the running program.
func ThisBuild() (Build, error) {
	version := result.Version()
	if strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
		return Build(version), nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	code, err := os.ReadFile(path)
	return Build(fmt.Sprintf("%s %.6x", version, sha256.Sum256(code))), err
}

// Admit returns an error unless work that was done by other may be joined to b's.
func (b Build) Admit(other Build) error {
	if b != other {
		return fmt.Errorf("it was made by another version of Tabletop: %s, not %s", other, b)
	}
	return nil
}

// ReadSaved reads the record of some work, such as "a sweep", that was saved as JSON.
// It refuses one that is not wellFormed.
func ReadSaved[R any](path, work string, wellFormed func(*R) bool) (*R, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r R
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if !wellFormed(&r) {
		return nil, fmt.Errorf("%s is not the record of %s by this version of Tabletop", path, work)
	}
	return &r, nil
}
