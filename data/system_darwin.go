package data

import (
	"io/fs"
	"syscall"
)

func systemStamp(info fs.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{Changed: s.Ctimespec.Nano(), Device: uint64(s.Dev), Inode: s.Ino}
}

func preferHugePages(int64) {}
