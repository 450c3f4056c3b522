package dataset

import (
	"archive/tar"
	"bufio"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"time"
)

// Extent is where a task lies in the archive, in compressed bytes.
//
// The archive is an ordinary tar.gz with a folder for each task. Its
// compressor starts afresh at each task, so one can be read without the rest.
type Extent struct {
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

// gzipHeader says deflate, with no name, time or system (RFC 1952).
var gzipHeader = []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}

// Pack writes the archive of tasks whose folders are in the dataset folder dir, and sets their Packed.
func Pack(w io.Writer, dir string, tasks []Task, each func() error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	var packed, plain counter
	out, crc := io.MultiWriter(buffered, &packed), crc32.NewIEEE()
	deflater, err := flate.NewWriter(out, flate.BestSpeed)
	if err != nil {
		return err
	}
	if _, err := out.Write(gzipHeader); err != nil {
		return err
	}
	archive := tar.NewWriter(io.MultiWriter(deflater, crc, &plain))
	for i, task := range tasks {
		start := packed
		for _, name := range task.Files.Names() {
			header := &tar.Header{Name: task.ID + "/" + name, Size: task.Files[name].Size, Mode: 0o644, ModTime: time.Unix(0, 0)}
			if err := archive.WriteHeader(header); err != nil {
				return err
			}
			if err := task.Files.copy(archive, filepath.Join(dir, task.Dir()), name); err != nil {
				return err
			}
		}
		if err := errors.Join(archive.Flush(), deflater.Flush(), each()); err != nil {
			return err
		}
		deflater.Reset(out)
		tasks[i].Packed = &Extent{Offset: int64(start), Size: int64(packed - start)}
	}
	if err := errors.Join(archive.Close(), deflater.Close()); err != nil {
		return err
	}
	return errors.Join(binary.Write(out, binary.LittleEndian, [2]uint32{crc.Sum32(), uint32(plain)}), buffered.Flush())
}

// unpack checks a task in the archive, and writes it into dir unless that is "".
// Names and sizes come from the manifest; the archive's own can only agree or be refused.
func (d *Dataset) unpack(task Task, dir string) error {
	path := filepath.Join(d.Dir, ArchiveName)
	file, size, err := openPlain(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if size != d.Files[ArchiveName].Size {
		return &Mismatch{path, changed}
	}
	archive := tar.NewReader(flate.NewReader(io.NewSectionReader(file, task.Packed.Offset, task.Packed.Size)))
	for _, name := range task.Files.Names() {
		member := task.ID + "/" + name
		err := unpackFile(archive, member, task.Files[name], dir, name)
		if pathError := new(fs.PathError); errors.As(err, &pathError) {
			return err
		} else if err != nil {
			return &Mismatch{path, fmt.Sprintf("does not hold %s as it was sealed", member)}
		}
	}
	return nil
}

func unpackFile(archive *tar.Reader, member string, want File, dir, name string) error {
	header, err := archive.Next()
	if err != nil {
		return err
	}
	if header.Typeflag != tar.TypeReg || header.Name != member || header.Size != want.Size {
		return tar.ErrHeader
	}
	if dir == "" {
		return want.copy(io.Discard, archive, member)
	}
	out, err := create(filepath.Join(dir, name), 0o644)
	if err != nil {
		return err
	}
	return errors.Join(want.copy(out, archive, member), out.Close())
}
