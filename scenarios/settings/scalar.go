package settings

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	sizeType     = reflect.TypeFor[env.Size]()
)

// A unit is what a word after a number multiplies it by.
type unit struct {
	scale int64
	words string
}

var durationUnits = []unit{
	{int64(time.Nanosecond), "ns nanosecond nanoseconds"},
	{int64(time.Microsecond), "us µs μs microsecond microseconds"},
	{int64(time.Millisecond), "ms msec millisecond milliseconds"},
	{int64(time.Second), "s sec secs second seconds"},
	{int64(time.Minute), "m min mins minute minutes"},
	{int64(time.Hour), "h hr hrs hour hours"},
	{int64(24 * time.Hour), "d day days"},
}

// As in the papers, a kilobyte of memory or storage is 1024 bytes.
var sizeUnits = []unit{
	{1, "b byte bytes"},
	{int64(env.KiB), "k kb ki kib"},
	{int64(env.MiB), "m mb mi mib"},
	{int64(env.GiB), "g gb gi gib"},
	{int64(env.TiB), "t tb ti tib"},
}

var term = regexp.MustCompile(`^((?:\d[\d_]{0,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[+-]?\d{1,2})?)[\s\p{Zs}]*(\pL*)[\s\p{Zs}]*`)

// quantity reads a number without a unit, or a sum of numbers with units: "1m 30s".
func quantity(text string, units []unit) (sum *big.Rat, bare, ok bool) {
	rest, negative := strings.CutPrefix(strings.ToLower(text), "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	sum = new(big.Rat)
	for first := true; first || rest != ""; first = false {
		parts := term.FindStringSubmatch(rest)
		if parts == nil {
			return nil, false, false
		}
		rest = rest[len(parts[0]):]
		number, valid := new(big.Rat).SetString(strings.ReplaceAll(parts[1], "_", ""))
		i := slices.IndexFunc(units, func(u unit) bool { return slices.Contains(strings.Fields(u.words), parts[2]) })
		bare = first && rest == "" && parts[2] == ""
		if !valid || i < 0 && !bare {
			return nil, false, false
		}
		if !bare {
			number.Mul(number, big.NewRat(units[i].scale, 1))
		}
		sum.Add(sum, number)
	}
	if negative {
		sum.Neg(sum)
	}
	return sum, bare, true
}

// ParseDuration reads a duration as a settings file would: "90s", "1.5 min".
func ParseDuration(text string) (time.Duration, error) {
	var d time.Duration
	err := parseScalar(field{value: reflect.ValueOf(&d).Elem()}, text)
	return d, err
}

// ParseSize reads a size as a settings file would: "4GiB", "1.5 MB".
func ParseSize(text string) (env.Size, error) {
	var size env.Size
	err := parseScalar(field{value: reflect.ValueOf(&size).Elem()}, text)
	return size, err
}

// parseScalar sets f from text.
func parseScalar(f field, text string) error {
	v := f.value
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		i := slices.Index([]string{"true", "yes", "on", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(text)))
		if i < 0 {
			return mismatch(v.Type(), text)
		}
		v.SetBool(i < 3)
	default:
		if err := parseNumber(f, strings.TrimSpace(text)); err != nil {
			return err
		}
	}
	return nil
}

func parseNumber(f field, text string) error {
	v := f.value
	var units []unit
	switch v.Type() {
	case durationType:
		units = durationUnits
	case sizeType:
		units = sizeUnits
	}
	if f.isRate() {
		amount, err := amountOfRate(text)
		if err != nil {
			return err
		}
		text, units = amount, rateUnits
	}
	number, bare, ok := quantity(text, units)
	switch {
	case !ok:
		return mismatch(v.Type(), text)
	case number.Sign() < 0 && !f.signed:
		return fmt.Errorf("%s is negative", text)
	case number.Sign() == 0 && f.nonzero:
		return errors.New("may not be 0; leave the key out for its usual value")
	case v.Type() == durationType && bare && number.Sign() != 0:
		return fmt.Errorf("%s needs a unit, as in %[1]ss or %[1]sms", text)
	case v.CanFloat():
		nearest, _ := number.Float64()
		v.SetFloat(nearest)
		return nil
	case !number.IsInt() && (units == nil || bare):
		return mismatch(v.Type(), text)
	}
	switch whole := new(big.Int).Quo(number.Num(), number.Denom()); {
	case v.CanInt() && whole.IsInt64() && !v.OverflowInt(whole.Int64()):
		v.SetInt(whole.Int64())
	case v.CanUint() && whole.IsUint64() && !v.OverflowUint(whole.Uint64()):
		v.SetUint(whole.Uint64())
	default:
		return errors.New(text + " is too large")
	}
	return nil
}

func mismatch(want reflect.Type, text string) error {
	return fmt.Errorf("expected %s, found %.80q", describe(want), text)
}

// describe says in words what a type accepts.
func describe(t reflect.Type) string {
	switch {
	case t == durationType:
		return "a duration such as 90s or 1m30s"
	case t == sizeType:
		return "a size such as 512 or 64KiB"
	case isSection(t):
		return "keys with values"
	}
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number such as 2 or 0.5"
	default:
		return "a whole number"
	}
}

// formatScalar undoes parseScalar.
func formatScalar(v reflect.Value) string {
	switch {
	case v.Type() == durationType:
		return FormatDuration(time.Duration(v.Int()))
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(v.Interface())
	}
}

// FormatDuration writes d exactly, and without parts that are zero: "3m".
func FormatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
