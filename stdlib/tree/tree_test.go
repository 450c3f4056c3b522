package tree

import (
	"bytes"
	"io/fs"
	"reflect"
	"strings"
	"testing"
)

func TestPackedBytesStayAsRecordsHoldThem(t *testing.T) {
	files := []File{{"b/c", 0o600, []byte("hi")}, {"a", 0o755, []byte{}}}
	packed := Pack(files)
	if want := "\xed\x03\x01a\x00\x80\x03\x03b/c\x02hi"; string(packed) != want {
		t.Fatalf("got %q, want %q", packed, want)
	}
	if got, err := Unpack(packed); err != nil || !reflect.DeepEqual(got, []File{files[1], files[0]}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnpackRefusesWhatCannotBeWrittenUnderAFolder(t *testing.T) {
	for _, paths := range []string{"../x", "/x", ".", "a//b", "a a", "a a/b", "a\x00", strings.Repeat("x", MaxPathBytes+1)} {
		var files []File
		for path := range strings.SplitSeq(paths, " ") {
			files = append(files, File{Path: path})
		}
		if _, err := Unpack(Pack(files)); err == nil {
			t.Errorf("%q was taken", paths)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	packed := Pack([]File{{"a/b", 0o644, []byte("content")}})
	for n := range len(packed) + 1 {
		f.Add(packed[:n])
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		files, _ := Unpack(packed)
		for _, file := range files {
			if !fs.ValidPath(file.Path) || !bytes.Contains(packed, file.Content) {
				t.Errorf("%q gives %v", packed, file)
			}
		}
	})
}
