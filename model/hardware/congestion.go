package hardware

import (
	"slices"
	"time"
)

// tcpWindow is the most that one sender has on its way to one machine.
const tcpWindow = 64 << 10

// A flow is a sender that has bulk data waiting at a port.
type flow struct {
	from  *Port
	until time.Duration // when the last of it will have crossed
}

// congest charges a port for the packets of a segment that its switch drops.
//
// Every sender keeps a window of data on its way. What the windows together exceed
// the switch's buffer by is dropped, from all senders alike. The port then stands
// idle while TCP notices and starts again, for LossPenalty times as long as the
// dropped bytes take to send. A lone sender loses nothing, since its own link paces it.
func (n *Network) congest(s *segment, from, to *Port) {
	to.flows = slices.DeleteFunc(to.flows, func(f flow) bool { return f.from == from || f.until <= s.now })
	windows := int64(len(to.flows)+1) * tcpWindow
	if len(to.flows) > 0 && windows > s.buffer {
		dropped := s.bytes * (windows - s.buffer) / windows
		to.in.all.serve(s.now, n.lossPenalty.of(int64(to.in.byteTime.of(dropped))))
	}
	to.flows = append(to.flows, flow{from, max(to.in.all.freeAt, s.now) + to.in.byteTime.of(s.bytes)})
}

// StackDelay returns how long a message that has arrived waits in the receiver's
// network stack. It holds up no other message, so a stream keeps its rate, but data
// that is passed along a chain of machines waits at each.
func (n *Network) StackDelay(size int) time.Duration {
	if size <= packetPayload {
		return 0
	}
	return n.profile.Network.StackDelay
}
