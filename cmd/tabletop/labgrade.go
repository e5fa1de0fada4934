package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/labs"
	"github.com/tabletop-sim/tabletop/scenarios/labs/grade"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// The files that lab grade writes.
const (
	gradesCSV  = "grades.csv"
	gradesJSON = "grades.json"
)

func labGrade() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grade DIR...",
		Short: "Grade submissions on secret seeds",
		Long: `Grade lays each submission's own packages over this clone, and runs the labs' tests
on secret seeds. For one DIR it prints each test's score, or with --json the
results.json of Gradescope. For several it prints CSV, or with --json an array.

Exit codes: 0 every submission has full marks, 1 points were lost, 2 nothing was graded.`,
		Example: `  tabletop lab grade ../ada --lab 0
  tabletop lab grade ../class/* --lab 3 --out out/lab3`,
		Args: arguments(1, math.MaxInt, "the directories of submissions"),
	}
	open := addGraderFlags(cmd)
	out := addOutputFlags(cmd, "", "grades.csv, and grades.json with the reasons,")
	jobs := addJobsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		for _, dir := range dirs {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				return cmp.Or(err, fmt.Errorf("%s is not a directory; unpack each submission into one of its own", dir))
			}
		}
		grader, err := open()
		if err != nil {
			return err
		}
		if err := out.open(gradesCSV, gradesJSON); err != nil {
			return err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		bar := newProgress(len(dirs), "submissions")
		grades, err := grader.Class(ctx, dirs, *jobs, bar.step)
		if err != nil {
			return err
		}
		return showGrades(out, grades)
	}
	return cmd
}

func showGrades(out *output, grades []*result.Grade) (err error) {
	csv := func(w io.Writer) error { return reports.GradesCSV(w, grades) }
	switch {
	case len(grades) == 1:
		err = out.show(grades[0], func(t *reports.Terminal) { t.Grade(grades[0]) })
	case out.json:
		err = reports.JSON(os.Stdout, grades)
	default:
		err = csv(os.Stdout)
	}
	if out.dir != nil {
		err = cmp.Or(err, out.dir.Write(gradesCSV, csv), out.dir.WriteJSON(gradesJSON, grades))
	}
	for _, g := range grades {
		if g.Score < g.MaxScore {
			return cmp.Or(err, exitWith(result.Fail))
		}
	}
	return err
}

func labAutograder() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "autograder --out FILE.zip",
		Short:   "Write an autograder for Gradescope, with the solutions and the secret in it",
		Example: "  tabletop lab autograder --lab 0 --out out/lab0.zip",
		Args:    cobra.NoArgs,
	}
	open := addGraderFlags(cmd)
	out := requireOut(cmd, "write the archive to `FILE`")
	cmd.RunE = func(*cobra.Command, []string) error {
		grader, err := open()
		if err != nil {
			return err
		}
		files, err := grader.Autograder()
		if err != nil {
			return err
		}
		return saveZip(*out, files)
	}
	return cmd
}

// addGraderFlags adds --lab and --seed, and returns what makes a grader of them.
func addGraderFlags(cmd *cobra.Command) func() (*grade.Grader, error) {
	names := cmd.Flags().StringSlice("lab", nil, "grade only `LAB`; may be repeated (default: all)")
	secret := cmd.Flags().Uint64("seed", 0, "derive the seeds from `N` (default: the number in "+grade.SecretFile+", drawn at first use)")
	return func() (*grade.Grader, error) {
		chosen, err := labs.Choose(*names...)
		if err != nil {
			return nil, err
		}
		root, reference, err := openClone()
		if err == nil && !cmd.Flags().Changed("seed") {
			var drawn bool
			if *secret, drawn, err = grade.Secret(root); drawn && err == nil {
				reports.NewTerminal(os.Stderr).Linef("Drew a secret for the seeds. Keep %s to get the same grades again.", grade.SecretFile)
			}
		}
		return &grade.Grader{Reference: reference, Labs: chosen, Secret: *secret}, err
	}
}
