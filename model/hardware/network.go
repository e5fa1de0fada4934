package hardware

import "time"

const (
	// Segment is the most of one message that waits at a link at a time. The
	// next segment follows when it has gone, so flows take turns.
	Segment = 128 << 10

	packetPayload  = 1448 // of a full Ethernet frame, after TCP and IP
	packetOverhead = 90   // preamble, gap, and the Ethernet, IP and TCP headers
	loopback       = 10 * time.Microsecond
)

// Network is a two-level tree: machines, rack switches, and a root.
//
// A segment joins the queue of every link on its path at once, and has crossed
// when the slowest has served it, as a stream of packets would. No link ever
// carries more than its rate, and a hop costs no event.
type Network struct {
	profile *Profile
	racks   []*Rack
	root    link
	ports   uint64

	lossPenalty ratio
}

// Rack is a switch and its uplink.
type Rack struct {
	up, down []link
}

// Port is one machine's full-duplex link to its rack switch.
type Port struct {
	out, in link
	rack    *Rack
	number  uint64
	flows   []flow // into it, if the profile has a LossPenalty
}

// Crossing is the passage of one segment.
type Crossing struct {
	Queue   time.Duration // waiting behind other traffic
	Wire    time.Duration // being sent
	Latency time.Duration // on its way, after it was sent
}

// NewNetwork returns a tree with no machines.
func NewNetwork(p *Profile) *Network {
	root := link{byteTime: perByte(float64(p.Network.RootRate) * p.UplinkScale)}
	return &Network{profile: p, root: root, lossPenalty: newRatio(p.Network.LossPenalty)}
}

// Attach connects a new machine to a rack.
func (n *Network) Attach(rack int) Port {
	p := n.profile
	for rack >= len(n.racks) {
		trunk := link{byteTime: perByte(float64(p.Network.TrunkRate) * p.UplinkScale * p.left(p.Background.UplinkShare))}
		r := &Rack{}
		for range p.Network.Trunks {
			r.up, r.down = append(r.up, trunk), append(r.down, trunk)
		}
		n.racks = append(n.racks, r)
	}
	n.ports++
	port := Port{rack: n.racks[rack], number: n.ports}
	n.SetSlowdown(&port, 1)
	return port
}

// SetSlowdown divides the rate of a machine's link by factor. 1 is normal.
func (n *Network) SetSlowdown(port *Port, factor float64) {
	port.out.byteTime = perByte(float64(n.profile.Network.LinkRate) / factor)
	port.in.byteTime = port.out.byteTime
}

// Send queues a segment of size bytes between two machines.
func (n *Network) Send(now time.Duration, from, to *Port, size int) Crossing {
	if from == to {
		return Crossing{Latency: loopback}
	}
	packets := (size + packetPayload - 1) / packetPayload
	s := segment{now: now, bytes: int64(size + packets*packetOverhead), lone: packets <= 1, buffer: int64(n.profile.Network.SwitchBuffer)}
	if n.lossPenalty > 0 && !s.lone {
		n.congest(&s, from, to)
	}
	s.cross(&from.out)
	s.cross(&to.in)
	links := time.Duration(2)
	if from.rack != to.rack {
		// Switches choose a trunk by a hash of the two addresses.
		hash := (from.number<<32 | to.number) * 0x9e3779b97f4a7c15
		hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
		trunks := uint64(len(from.rack.up))
		s.cross(&from.rack.up[(hash>>48)*trunks>>16])
		s.cross(&n.root)
		s.cross(&to.rack.down[(hash>>32&0xffff)*trunks>>16])
		links = 4
	}
	return Crossing{Queue: s.end - now - s.wire, Wire: s.wire, Latency: links * n.profile.Network.Latency}
}

// A link is one direction of one cable.
type link struct {
	all      queue
	loneFree time.Duration // when the one-packet messages alone would be sent
	byteTime ratio
}

type segment struct {
	now, end, wire time.Duration
	bytes, buffer  int64
	lone           bool
}

func (s *segment) cross(l *link) {
	wire := l.byteTime.of(s.bytes)
	end := l.all.serve(s.now, wire).End
	if s.lone {
		// Most of a bulk backlog is still at its senders. A lone packet waits
		// only for others like it, and for what the switch can hold.
		l.loneFree = max(l.loneFree, s.now) + wire
		if end > l.loneFree {
			end = min(end, l.loneFree+l.byteTime.of(s.buffer))
		}
	}
	s.end, s.wire = max(s.end, end), max(s.wire, wire)
}

// Busy returns how long the link has spent sending and receiving, up to now.
func (p *Port) Busy(now time.Duration) (out, in time.Duration) {
	return p.out.all.busy(now), p.in.all.busy(now)
}

// Racks returns the racks, in order.
func (n *Network) Racks() []*Rack { return n.racks }

// RootBusy returns how long the root has been at work, up to now.
func (n *Network) RootBusy(now time.Duration) time.Duration { return n.root.all.busy(now) }

// Busy returns how long each trunk has spent on our traffic, up to now, towards
// the root and away from it.
func (r *Rack) Busy(now time.Duration) (up, down []time.Duration) {
	for i := range r.up {
		up, down = append(up, r.up[i].all.busy(now)), append(down, r.down[i].all.busy(now))
	}
	return up, down
}
