package auditlog

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tarred and zipped take names and contents in turn. A content of "-> TARGET" makes a link.
func tarred(files ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		header := &tar.Header{Name: file[0], Size: int64(len(file[1]))}
		if target, isLink := strings.CutPrefix(file[1], "-> "); isLink {
			header = &tar.Header{Name: file[0], Typeflag: tar.TypeSymlink, Linkname: target}
		}
		must(0, w.WriteHeader(header))
		must(io.WriteString(w, file[1][:header.Size]))
	}
	must(0, w.Close())
	return out.String()
}

func zipped(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		header := &zip.FileHeader{Name: file[0], Method: zip.Deflate}
		content, isLink := strings.CutPrefix(file[1], "-> ")
		if isLink {
			header.SetMode(fs.ModeSymlink)
		}
		must(io.WriteString(must(w.CreateHeader(header)), content))
	}
	must(0, w.Close())
	return out.String()
}

func xzipped(text string) string {
	var out bytes.Buffer
	w := must(xz.WriterConfig{DictCap: 1 << 12}.NewWriter(&out))
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

var zstdEncoder = must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))

func zstdPacked(text string) string { return string(zstdEncoder.EncodeAll([]byte(text), nil)) }

func TestPackings(t *testing.T) {
	skipIfShort(t)
	first, rest := logOf(sample[:2]...), logOf(sample[2:]...)
	for name, packed := range map[string]string{
		"nested":           zipped("a.tar.xz", xzipped(tarred("x/a.log", first, "README", "notes", "b.zip", zipped("b.log.gz", gzipped(rest))))),
		"joined tar files": gzipped(tarred("a", first) + tarred("b", rest)),
		"joined xz files":  xzipped(first) + xzipped(rest),
		"a hole in gzip":   gzipped(strings.Repeat("\x00", MaxRecord+2) + first + rest),
		"one NUL":          "\x00" + first + rest,
		"joined holes":     "\x00\x00\x00" + first + "\x00\x00\x00\x00\x00" + rest,
		"links within":     tarred("logs/a", first+rest, "current", "-> logs/a", "all", "-> logs"),
		"from a Mac":       zipped("a.log", first+rest, "__MACOSX/._a.log", "\x00\x05\x16\x07", ".DS_Store", "\x00\x00\x00\x01Bud1"),
	} {
		t.Run(name, func(t *testing.T) {
			profile := readFolder(t, map[string]string{"logs": packed})
			expect(t, summary(profile), sampleSummary...)
			expect(t, gapSummary(profile))
		})
	}
}

func TestWhatCannotBeUnpackedIsAGapWithItsPlace(t *testing.T) {
	log := logOf(sample[1])
	deep := log
	for range maxLayers + 1 {
		deep = gzipped(deep)
	}
	encrypted := []byte(zipped("a.log", log))
	encrypted[bytes.Index(encrypted, []byte("PK\x01\x02"))+8] |= zipEncrypted
	for _, test := range []struct{ packed, place, cause string }{
		{deep, "old", "packed more than 8 times"},
		{string(encrypted), "old/a.log", "encrypted"},
		{zipped("first.log", log) + zipped("b.log", log), "old", "joined"},
		{zipped("a.log", log) + zipped("b.log", log), "old", "joined"},
		{zipped("a.log", log)[:100], "old", "not a valid zip file"},
		{tarred("a.log", log, "b.log", log)[:3*tarBlock], "old", "unexpected EOF"},
		{tarred("x/a.log", "-> ../../b.log"), "old/x/a.log", "link to ../../b.log"},
		{zipped("a.log", "-> /var/log/audit.log"), "old/a.log", "link to /var/log/audit.log"},
		{zipped("b.tar", tarred("../c.lz4", "\x04\x22\x4d\x18")), "old/b.tar/c.lz4", "not text"},
		{strings.Repeat("\x00", 4096), "old", "only NUL"},
	} {
		gaps := unreadable(readFolder(t, map[string]string{"audit.log": log, "old": test.packed}))
		if len(gaps) != 1 || !strings.HasSuffix(filepath.ToSlash(gaps[0].File), "/"+test.place) || !strings.Contains(gaps[0].Message, test.cause) {
			t.Errorf("got %+v, want %q at %s", gaps, test.cause, test.place)
		}
	}
}

func TestPackedDataCutAtEveryByte(t *testing.T) {
	skipIfShort(t)
	log := logOf(sample[:2]...)
	for name, packed := range map[string]string{
		"gzip": gzipped(log), "zstd": zstdPacked(log), "xz": xzipped(log), "zip": zipped("a", log), "tar": tarred("a", log, "b", log),
	} {
		for end := 1; end < len(packed); end += 1 + len(packed)/1000*16 {
			if profile, err := readText(t, packed[:end]); err == nil && len(unreadable(profile)) == 0 {
				t.Errorf("%s, cut to %d of %d bytes, passes", name, end, len(packed))
			}
		}
	}
}

func TestUnpackingStopsAtItsLimits(t *testing.T) {
	for want, u := range map[string]*unpacker{
		"2000 times its size":    {unpacked: freeSize},
		"more than 200000 files": {members: maxMembers},
		"at most 256 MiB":        {held: maxHeld - 10},
	} {
		u.reading, u.ctx = &reading{batches: make(chan *batch, 10)}, t.Context()
		u.unpack("bomb", strings.NewReader(zipped("a", logOf(sample[0]), "b", logOf(sample[1]))), 0)
		if last := u.files[len(u.files)-1]; last.failure == nil || !strings.Contains(last.failure.Error(), want) {
			t.Errorf("got %v, want %q", last.failure, want)
		}
	}
}

func TestLinks(t *testing.T) {
	dir := writeFolder(t, map[string]string{"logs/a.log": logOf(sample[:2]...), "elsewhere/b.log": logOf(sample[2:]...)})
	logs := filepath.Join(dir, "logs")
	link := func(name, target string) error { return os.Symlink(target, filepath.Join(logs, name)) }
	if err := errors.Join(link("old", "../elsewhere"), link("again", "../elsewhere"), link("cycle", "."), link("current", "a.log"), link("gone", "absent")); err != nil {
		t.Skip("cannot make links:", err)
	}
	profile := must(Read(t.Context(), []string{logs}, Options{}))
	expect(t, summary(profile), sampleSummary...)
	if gaps := profile.Gaps; len(gaps) != 1 || !gaps[0].Unreadable || gaps[0].File != filepath.Join(logs, "gone") {
		t.Errorf("got %+v", gaps)
	}
}
