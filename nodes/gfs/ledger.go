package gfs

import (
	"cmp"
	"slices"
)

// RequestID names one mutation, through all the client's attempts at it.
type RequestID struct {
	Client uint64 // drawn at random when the client starts
	Serial uint64
	Floor  uint64 // the client no longer waits for any serial below this
}

// Ledger remembers the outcomes of requests, by client, so that a repeated or
// delayed request does not take effect a second time.
type Ledger[T any] map[uint64]*Account[T]

// Account is one client's part of a Ledger.
type Account[T any] struct {
	_ struct{} `cbor:",toarray"`

	Floor    uint64
	Outcomes []Outcome[T] // from Floor upwards, in order
}

// Outcome is the result of one request.
type Outcome[T any] struct {
	_ struct{} `cbor:",toarray"`

	Serial uint64
	Result T
}

// Find returns the recorded result of a request, if it has one. It returns
// ErrAbandoned if the request is too old to tell.
func (l Ledger[T]) Find(id RequestID) (result T, found bool, err error) {
	a := l[id.Client]
	if a == nil {
		return result, false, nil
	}
	if id.Serial < a.Floor {
		return result, false, ErrAbandoned
	}
	i, found := a.search(id.Serial)
	if found {
		result = a.Outcomes[i].Result
	}
	return result, found, nil
}

// Record remembers a result, and forgets those that the client no longer waits for.
func (l Ledger[T]) Record(id RequestID, result T) {
	a := l[id.Client]
	if a == nil {
		a = &Account[T]{}
		l[id.Client] = a
	}
	if i, found := a.search(id.Serial); !found {
		a.Outcomes = slices.Insert(a.Outcomes, i, Outcome[T]{Serial: id.Serial, Result: result})
	}
	a.Floor = max(a.Floor, id.Floor)
	old, _ := a.search(a.Floor)
	a.Outcomes = slices.Delete(a.Outcomes, 0, old)
}

func (a *Account[T]) search(serial uint64) (int, bool) {
	return slices.BinarySearchFunc(a.Outcomes, serial, func(o Outcome[T], serial uint64) int {
		return cmp.Compare(o.Serial, serial)
	})
}
