package labs_test

var _ = mistakes("lab6",
	wrong("a lookup fetches one location", "nodes/bigtable/client/locate.go",
		"Limit:  limit,", "Limit: 1,"),
	wrong("a server trusts its lock until it is told otherwise", "nodes/bigtable/tabletserver/lock.go",
		"s.e.Bug(bugLockLossByCallback)", "true"),
	wrong("silence is taken for death", "nodes/bigtable/master/suspect.go",
		"case err == nil || errors.Is(err, chubby.ErrNotFound):", "case err == nil || errors.Is(err, chubby.ErrNotFound) || errors.Is(err, chubby.ErrLocked):"),
	wrong("the master takes the lock and leaves the file", "nodes/bigtable/master/suspect.go",
		"err = file.Delete()", ""),
	wrong("a split is two independent writes", "nodes/bigtable/metadata/split.go",
		"!s.e.Bug(bugSplitInTwoCommits)", "false"),
	wrong("the left half's row is written whatever it holds", "nodes/bigtable/metadata/split.go",
		"row.Bookkeeping.Revision < left", "row.Bookkeeping.Revision != left"),
)
