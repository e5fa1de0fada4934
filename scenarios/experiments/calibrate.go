package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tabletop-sim/tabletop/model/hardware"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/scenarios/search"
	"github.com/tabletop-sim/tabletop/scenarios/settings"
)

//determinism:host a fit only proposes constants, which a run then takes as given

// Calibration refits a hardware profile to the first and last columns of Figure 6, or
// to the end points of the GFS paper's Figure 3.
type Calibration struct {
	Experiment string // "gfs", or else "figure6" or empty

	Options Options // the profile to start from, the columns, the scale and the seeds
	Rounds  int

	// Run runs the pending jobs of a record.
	Run func(*Record) error

	// Improved is told of each profile that fits better than the last.
	Improved func(profileYAML string, cells []result.Comparison) error
}

// Fit moves the constants, by damped Gauss-Newton steps on their logarithms, to
// lessen the squared logarithms of the cells' errors.
func (c Calibration) Fit() error {
	if len(c.Options.Set) > 0 || c.Options.Benchmarks != nil {
		return errors.New("a calibration takes neither --set nor --benchmarks")
	}
	e := figure6()
	if err := settings.OneOf("experiment to fit", cmp.Or(c.Experiment, e.Name), []string{e.Name, gfs().Name}); err != nil {
		return err
	}
	if c.Experiment == gfs().Name {
		e = gfs()
	}
	o, err := c.Options.complete(e)
	if err != nil {
		return err
	}
	c.Experiment = e.Name
	profile, err := o.Hardware.profile()
	if err == nil && e.Name == gfs().Name {
		c.Options.Benchmarks = gfsLoadNames()
		_, err = c.fit(profile, gfsConstants())
		return err
	}
	if o.Servers == nil {
		o.Servers = fittedServers()
	}
	for _, n := range o.Servers {
		if !slices.Contains(fittedServers(), n) {
			return fmt.Errorf("only the columns %v are fitted, not %d", fittedServers(), n)
		}
	}
	for _, n := range o.Servers {
		if err == nil {
			c.Options.Servers = []int{n}
			profile, err = c.fit(profile, slices.DeleteFunc(constants(), func(k constant) bool { return k.servers != n }))
		}
	}
	return err
}

func (c Calibration) fit(profile hardware.Profile, free []constant) (hardware.Profile, error) {
	best, err := c.try(profile)
	if err == nil {
		err = c.Improved(best.yaml, best.cells)
	}
	for round, damping := 0, 0.01; round < c.Rounds && err == nil; round++ {
		var slopes *mat.Dense
		if slopes, err = c.slopes(best, free); err != nil {
			break
		}
		// A step that makes things worse is tried again, shorter.
		for range 3 {
			var next trial
			if next, err = c.try(best.step(slopes, free, damping)); err != nil {
				break
			}
			if mat.Norm(next.errors, 2) < mat.Norm(best.errors, 2) {
				best, damping, err = next, damping/3, c.Improved(next.yaml, next.cells)
				break
			}
			damping *= 5
		}
	}
	return best.profile, err
}

// A trial is what is being fitted, measured on one profile.
type trial struct {
	profile hardware.Profile
	yaml    string
	cells   []result.Comparison
	errors  *mat.VecDense // the logarithm of each cell over the paper's
}

func (c Calibration) try(profile hardware.Profile) (trial, error) {
	t, o := trial{profile: profile, yaml: settings.Write(&profile, new(hardware.Pool())) + "\n"}, c.Options
	o.Hardware = Hardware{Name: "trial", YAML: t.yaml}
	record, err := NewRecord(c.Experiment, o, search.Shard{})
	if err == nil {
		err = c.Run(record)
	}
	if err != nil {
		return t, err
	}
	e := record.Result()
	t.cells = e.Comparisons
	for _, cell := range e.Cells {
		t.cells = append(t.cells, result.Comparison{Name: fmt.Sprint(cell.Benchmark, "-", cell.Servers), Measured: cell.PerServer, Paper: cell.Paper})
	}
	t.errors = mat.NewVecDense(len(t.cells), nil)
	for i, cell := range t.cells {
		t.errors.SetVec(i, math.Log(cell.Measured / *cell.Paper))
	}
	return t, nil
}

// slopes returns how each error changes with the logarithm of each constant.
func (c Calibration) slopes(at trial, free []constant) (*mat.Dense, error) {
	const nudge = 0.8 // large, so that it stands out from the noise of a run
	slopes := mat.NewDense(at.errors.Len(), len(free), nil)
	for j, k := range free {
		profile := at.profile
		k.scale(&profile, nudge)
		t, err := c.try(profile)
		if err != nil {
			return nil, err
		}
		for i := range at.errors.Len() {
			slopes.Set(i, j, (t.errors.AtVec(i)-at.errors.AtVec(i))/math.Log(nudge))
		}
	}
	return slopes, nil
}

// step returns the profile that would fit best if the slopes held, less damping.
func (t trial) step(slopes *mat.Dense, free []constant, damping float64) hardware.Profile {
	var curvature mat.Dense
	curvature.Mul(slopes.T(), slopes)
	for j := range free {
		curvature.Set(j, j, curvature.At(j, j)+damping)
	}
	var gradient, step mat.VecDense
	gradient.MulVec(slopes.T(), t.errors)
	_ = step.SolveVec(&curvature, &gradient) // damping keeps it far from singular
	profile := t.profile
	for j, k := range free {
		k.scale(&profile, min(max(math.Exp(-step.AtVec(j)), 0.5), 2))
	}
	b := &profile.Background
	b.CPUShare, b.UplinkShare = min(b.CPUShare, 1), min(b.UplinkShare, 1)
	return profile
}
