package columnar

import "encoding/binary"

// hybrid decodes Parquet's mix of repeated and bit-packed runs. Arrow keeps its own decoder
// internal, and offers dictionary indices only through an allocating builder.
// Damaged data make it panic, which Guard reports.
type hybrid struct {
	data  []byte
	width uint

	left   int // in the current run
	value  uint32
	packed []byte // nil in a repeated run; else its bytes, and those after it
	bit    uint
}

// allOnes reports whether one-bit data start with a repeated run of at least n ones.
func allOnes(data []byte, n int) bool {
	header, size := binary.Uvarint(data)
	return size > 0 && header&1 == 0 && int(header>>1) >= n && data[size] == 1
}

// read fills out with the table's entries at the next indices.
func (h *hybrid) read(out, table []uint32) {
	for len(out) > 0 {
		if h.left == 0 {
			h.nextRun()
		}
		part := out[:min(len(out), h.left)]
		out, h.left = out[len(part):], h.left-len(part)
		if h.packed == nil {
			code := table[h.value]
			for i := range part {
				part[i] = code
			}
			continue
		}
		packed, bit, width, mask := h.packed, h.bit, h.width, uint64(1)<<h.width-1
		for i := range part {
			part[i] = table[binary.LittleEndian.Uint64(packed[bit>>3:])>>(bit&7)&mask]
			bit += width
		}
		h.bit = bit
	}
}

func (h *hybrid) nextRun() {
	header, size := binary.Uvarint(h.data)
	if size <= 0 || header>>1 > 1<<31 || h.width > 32 {
		panic("a run is malformed")
	}
	h.data, h.left = h.data[size:], int(header>>1)
	if header&1 == 0 {
		h.packed, h.value = nil, 0
		for i := range (h.width + 7) / 8 {
			h.value |= uint32(h.data[i]) << (8 * i)
		}
		h.data = h.data[(h.width+7)/8:]
		return
	}
	length := min(h.left*int(h.width), len(h.data))
	h.packed, h.bit, h.left = h.data, 0, 8*h.left
	if len(h.data) < length+8 { // values are loaded eight bytes at a time
		h.packed = append(h.data[:length:length], make([]byte, 8)...)
	}
	h.data = h.data[length:]
}
