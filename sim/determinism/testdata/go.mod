module github.com/tabletop-sim/tabletop

go 1.27.0
