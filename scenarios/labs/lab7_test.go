package labs_test

var _ = mistakes("lab7",
	wrong("the program's partitioner is ignored", "nodes/mapreduce/execute.go",
		"if choose == nil {", "if true {"),
	wrong("a failed worker's finished maps are kept", "nodes/mapreduce/master/watch.go",
		"m.e.Bug(bugMapsNotRedone)", "true"),
	wrong("output is written under its final name", "nodes/mapreduce/worker/reduce.go",
		"a.e.Bug(bugOutputInPlace)", "true"),
	wrong("losing the race to commit is an error", "nodes/mapreduce/worker/reduce.go",
		"errors.Is(err, gfs.ErrExist)", "false"),
	wrong("there are no backups", "nodes/mapreduce/master/schedule.go",
		"case !m.cfg.Backups,", "case true,"),
	wrong("any task in progress gets a backup at once", "nodes/mapreduce/master/schedule.go",
		"if len(t.attempts) > 1 ||", "if len(t.attempts) == 1 {\nreturn t\n} else if len(t.attempts) > 1 ||"),
)
