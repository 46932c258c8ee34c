package data

import (
	"io/fs"
	"runtime"
	"syscall"
)

// preferHugePages asks the kernel to back the heap's next stretch with huge pages, where it
// does so only on request. Reading scatters rows over hundreds of megabytes, and page faults
// and TLB misses are otherwise much of its time. The stretch is claimed, marked and freed
// untouched, so it takes no memory until it is used.
func preferHugePages(bytes int64) {
	var machine syscall.Sysinfo_t
	if syscall.Sysinfo(&machine) != nil {
		return
	}
	bytes = min(bytes, int64(machine.Totalram)*int64(machine.Unit)/3) // or the kernel may refuse it
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur < 8*uint64(bytes) {
		return // a cap on address space counts untouched memory too
	}
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // only advice
	runtime.GC()
}

func systemStamp(info fs.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{Changed: s.Ctim.Nano(), Device: s.Dev, Inode: s.Ino}
}
