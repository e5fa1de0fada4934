package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/labs"
	"github.com/tabletop-sim/tabletop/scenarios/labs/grade"
	"github.com/tabletop-sim/tabletop/scenarios/labs/tree"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

func labCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Hand out, test and grade the course's labs",
		Long: `The lab commands work on the clone or hand-out that holds the working directory,
and need Go. A lab is named by its number or as in tabletop list labs.`,
		Example: `  tabletop lab handout --out ../course
  tabletop lab test 0
  tabletop lab grade ../class/* --lab 0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(labHandout(), labTest(), labPack(), labGrade(), labAutograder())
	return cmd
}

func labHandout() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "handout [LAB...] --out DIR",
		Short: "Write a student's tree, with gaps in place of the labs' solutions",
		Example: `  tabletop lab handout --out ../course
  tabletop lab handout 0 3 --out ../paxos-only`,
	}
	out := requireOut(cmd, "write the tree to `DIR`, which must be new or empty")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		chosen, err := labs.Choose(args...)
		if err != nil {
			return err
		}
		_, reference, err := openClone()
		if err != nil {
			return err
		}
		handout, _, err := reference.Handout(chosen)
		if err != nil {
			return err
		}
		if err := handout.Write(*out); err != nil {
			return err
		}
		reports.NewTerminal(os.Stdout).Linef("Wrote the hand-out. Students begin at %s", filepath.Join(*out, "README.md"))
		return nil
	}
	return cmd
}

func labTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test LAB",
		Short: "Run a lab's tests on the code in this tree, on public seeds",
		Example: `  tabletop lab test 0
  tabletop lab test 3 --test b --seed 7`,
		Args: oneArgument("a lab (see tabletop list labs)"),
	}
	only := cmd.Flags().String("test", "", "run only the tests whose names begin with `PREFIX`")
	seed := cmd.Flags().Uint64("seed", 0, "run only seed `N`, and write its report")
	seeds := cmd.Flags().Uint64("seeds", 0, "run the seeds from 1 to `N`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		chosen, err := labs.Choose(args...)
		if err != nil {
			return err
		}
		root, err := tree.Root()
		if err != nil {
			return err
		}
		lab := chosen[0]
		dir, name := path.Dir(lab.TestFile()), lab.TestName()
		if _, err := os.Stat(filepath.Join(root, lab.TestFile())); err != nil {
			if !tree.IsClone(root) {
				return fmt.Errorf("this hand-out does not include %s", lab.Name)
			}
			dir, name = "scenarios/labs", "TestTheReferencePasses/"+lab.Name
		}
		// The code under test is the tree's, not that which is linked into this program.
		test := exec.CommandContext(cmd.Context(), "go", "test", "./"+dir, "-v", "-run", name+"/^"+*only,
			fmt.Sprint("-seed=", *seed), fmt.Sprint("-seeds=", *seeds))
		test.Dir, test.Stdout, test.Stderr = root, os.Stdout, os.Stderr
		err = test.Run()
		if _, failed := errors.AsType[*exec.ExitError](err); failed {
			return exitWith(result.Fail)
		}
		return err
	}
	return cmd
}

func labPack() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pack --out FILE.zip",
		Short:   "Pack a student's work for the grader",
		Example: "  tabletop lab pack --out submission.zip",
		Args:    cobra.NoArgs,
	}
	out := requireOut(cmd, "write the archive to `FILE`")
	cmd.RunE = func(*cobra.Command, []string) error {
		root, err := tree.Root()
		if err != nil {
			return err
		}
		work, err := grade.ReadWork(root, labs.All())
		if err != nil {
			return err
		}
		return saveZip(*out, tree.Tree(work))
	}
	return cmd
}

func requireOut(cmd *cobra.Command, usage string) *string {
	out := cmd.Flags().String("out", "", usage)
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	return out
}

func openClone() (root string, reference tree.Tree, err error) {
	if root, err = tree.Root(); err == nil {
		reference, err = tree.Reference(root)
	}
	return root, reference, err
}

func saveZip(path string, files tree.Tree) error {
	dir, err := reports.OpenDir(filepath.Dir(path))
	if err != nil {
		return err
	}
	if err := dir.Write(filepath.Base(path), func(w io.Writer) error { return grade.Zip(w, files) }); err != nil {
		return err
	}
	reports.NewTerminal(os.Stdout).Linef("Wrote %s", path)
	return nil
}
