package data

// Limits on one study, set by the bits of a row.
const (
	MaxModels = 1 << 11
	MaxWords  = 1 << 24
	MaxNorms  = 1 << 10
	MaxRep    = 1<<13 - 2

	maxName = 1 << 16 // bytes of a word or name
	maxRows = 1<<32 - 1
)

// row is one input row in eight bytes. From the top: model (11 bits), word (24),
// repetition plus one or 0 for none (13), flags (8), and the rating as an int8.
type row uint64

const (
	modelShift = 53
	wordShift  = 29
	repShift   = 16

	wordBits row = (MaxWords - 1) << wordShift
	repBits  row = (1<<13 - 1) << repShift
	flagBits row = 0xff00
)

const (
	excluded     row = 1 << (8 + iota) // the rating's byte holds an Outcome
	exact                              // the rating is a float64 kept beside the row
	positivePole                       // of valence
	negativePole                       // of valence
	protocol                           // collected by the paper's protocol: capped, and the first answer stands
	retried                            // takes the place of an earlier failure
	stored                             // an arousal rating that its file may hold reflected
	differs                            // from the rating stored beside its reply
)

func (r row) model() int { return int(r >> modelShift) }
func (r row) word() int  { return int(r & wordBits >> wordShift) }
func (r row) rep() int   { return int(r&repBits>>repShift) - 1 }
