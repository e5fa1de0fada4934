package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALogGetsALineOfProgressAMinuteAndNoneFromShortWork(t *testing.T) {
	for total, want := range map[int]string{
		5:            "after 1m20s: 2 of 5 seeds\nafter 2m40s: 4 of 5 seeds; 1 failed\n",
		unknownTotal: "after 1m20s: 2 seeds\nafter 2m40s: 4 seeds; 1 failed\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			p := newProgressLog(&log, total, "seeds")
			for i := range 5 {
				time.Sleep(40 * time.Second)
				if p.step(); i == 2 {
					p.describe("1 failed")
				}
			}
			p.clear()
			if log.String() != want {
				t.Errorf("logged %q, want %q", log.String(), want)
			}
		})
	}
}
