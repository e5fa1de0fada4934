package hardware

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tabletop-sim/tabletop/sim/env"
)

// Disk is one drive. It serves requests in order of arrival, and pays a seek and
// part of a revolution for each that does not start where the last one ended.
type Disk struct {
	profile  *DiskProfile
	random   *rand.Rand
	queue    queue
	head     int // the position after the last request
	byteTime ratio
	slack    time.Duration // of the queue's work, what was only a wait for the platters
	shared   bool          // with the chunks of other people's jobs
}

// NewDisk returns an idle drive.
func NewDisk(p *Profile, r *rand.Rand) Disk {
	d := Disk{profile: &p.Disk, random: r, head: -1, shared: p.BackgroundLoad > 0 && p.Background.BusyMachines > 0}
	d.SetSlowdown(1)
	return d
}

// SetSlowdown divides the transfer rate by factor. 1 is normal.
func (d *Disk) SetSlowdown(factor float64) { d.byteTime = perByte(float64(d.profile.Rate) / factor) }

// Allocate returns a position for a new file. Other people's data fills the
// disk, so the free space may be anywhere.
func (d *Disk) Allocate() int { return d.random.IntN(int(d.profile.Capacity)) }

// Read queues a read of n bytes at a position.
func (d *Disk) Read(now time.Duration, position, n int) Service {
	if d.shared && now > d.queue.freeAt {
		d.head = d.Allocate() // someone else has used the drive since
	}
	// The drive reads on into its own buffer, so a sequential reader misses no revolution.
	return d.transfer(now, position, n, position == d.head)
}

// Write queues a write of n bytes at a position. It ends when the drive has the
// bytes: in its cache, if that has room, and otherwise on the platters.
func (d *Disk) Write(now time.Duration, position, n int) Service {
	// Once the drive has gone idle, the next sector has passed under the head.
	inOrder := position == d.head
	s := d.transfer(now, position, n, inOrder && now <= d.queue.freeAt)
	if inOrder && d.profile.WriteCache > 0 {
		// Nobody waits for that turn, and a busier drive would not lose it. To count
		// it as work would make a lightly used log look like a bottleneck.
		d.slack += s.End - s.Start - d.byteTime.of(int64(n))
	}
	cached := d.byteTime.of(int64(d.profile.WriteCache))
	// The cable to the drive is about twice as fast as the platters.
	return Service{max(now, s.Start-cached), max(now+d.byteTime.of(int64(n))/2, s.End-cached)}
}

func (d *Disk) transfer(now time.Duration, position, n int, streaming bool) Service {
	work := d.byteTime.of(int64(n))
	if !streaming {
		work += d.seek(position) + env.Between(d.random, 0, d.profile.Revolution)
	}
	d.head = position + n
	return d.queue.serve(now, work)
}

// seek grows with the square root of the distance, as the arm accelerates.
func (d *Disk) seek(position int) time.Duration {
	if position == d.head {
		return 0
	}
	p := d.profile
	distance := math.Abs(float64(position%int(p.Capacity)-d.head%int(p.Capacity))) / float64(p.Capacity)
	return p.ShortSeek + time.Duration(float64(p.LongSeek-p.ShortSeek)*math.Sqrt(distance))
}

// Busy returns how long the drive has been at work, up to now.
func (d *Disk) Busy(now time.Duration) time.Duration { return max(d.queue.busy(now)-d.slack, 0) }
