package database

import (
	"io"
	"slices"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// files is the whole file system that one connection sees.
type files struct {
	named map[string]*file
	// maxSize stops a forged WAL or journal from growing the database without bound.
	maxSize int64
}

func (fs *files) add(name string, data []byte) *file {
	f := &file{data: data, maxSize: fs.maxSize}
	if name != "" {
		fs.named[name] = f
	}
	return f
}

func (fs *files) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if f := fs.named[name]; f != nil {
		return f, flags, nil
	}
	if flags&vfs.OPEN_CREATE == 0 {
		return nil, flags, sqlite3.CANTOPEN
	}
	return fs.add(name, nil), flags, nil
}

func (fs *files) Delete(name string, _ bool) error {
	delete(fs.named, name)
	return nil
}

func (fs *files) Access(name string, _ vfs.AccessFlag) (bool, error) {
	f := fs.named[name]
	return f != nil && len(f.data) > 0, nil
}

func (*files) FullPathname(name string) (string, error) { return name, nil }

// file borrows its bytes until the first write.
type file struct {
	data    []byte
	owned   bool
	maxSize int64
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, f.data[min(offset, int64(len(f.data))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.own(offset + int64(len(p))); err != nil {
		return 0, err
	}
	return copy(f.data[offset:], p), nil
}

func (f *file) Truncate(size int64) error {
	if size > int64(len(f.data)) {
		return f.own(size)
	}
	f.data = f.data[:size:size]
	return nil
}

// own makes the file writable and at least size bytes long.
func (f *file) own(size int64) error {
	if size > f.maxSize {
		return sqlite3.CORRUPT
	}
	if !f.owned {
		f.data, f.owned = slices.Clone(f.data), true
	}
	if more := int(size) - len(f.data); more > 0 {
		f.data = append(f.data, make([]byte, more)...)
	}
	return nil
}

func (f *file) Size() (int64, error)                          { return int64(len(f.data)), nil }
func (*file) Close() error                                    { return nil }
func (*file) Sync(vfs.SyncFlag) error                         { return nil }
func (*file) Lock(vfs.LockLevel) error                        { return nil }
func (*file) Unlock(vfs.LockLevel) error                      { return nil }
func (*file) CheckReservedLock() (bool, error)                { return false, nil }
func (*file) SectorSize() int                                 { return 512 }
func (*file) DeviceCharacteristics() vfs.DeviceCharacteristic { return vfs.IOCAP_POWERSAFE_OVERWRITE }
