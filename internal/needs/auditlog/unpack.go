package auditlog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"leastwise/internal/textfile"
)

// The limits on unpacking one source. They are far from what logs need, and stop an archive bomb.
const (
	maxLayers  = 8
	maxMembers = 200_000
	// A source may unpack to freeSize, and beyond that to maxRatio times its own size.
	freeSize, maxRatio = 4 << 30, 2000
	// maxHeld is the memory for zip files in archives or pipes, which cannot be read as a stream.
	maxHeld = 256 << 20
)

var (
	errTooDeep  = fmt.Errorf("it is packed more than %d times", maxLayers)
	errTooLarge = fmt.Errorf("it unpacks to more than %d times its size", maxRatio)
	errOnlyNULs = errors.New("it has only NUL bytes")
)

// unpacker takes one source apart, down to its texts. Each text, and each part that cannot be
// unpacked, becomes a logFile.
type unpacker struct {
	*reading
	ctx   context.Context
	files []*logFile
	// packed and unpacked count the bytes read from the source, and from its compressed parts.
	packed, unpacked int64
	members          int
	held             int64
	// seekable is the source, if it is a file that can be read at any offset.
	seekable *io.SectionReader
}

func (r *reading) readSource(ctx context.Context, s source) []*logFile {
	u := &unpacker{reading: r, ctx: ctx}
	switch {
	case s.failure != nil:
		u.fail(s.name(), s.failure)
	case s.path == textfile.StdinPath:
		u.unpack(s.name(), u.metered(r.options.Stdin), 0)
	default:
		u.open(s)
	}
	return u.files
}

func (u *unpacker) open(s source) {
	file, err := os.Open(s.path)
	if err != nil {
		u.fail(s.name(), err)
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		u.seekable = io.NewSectionReader(file, 0, info.Size())
	}
	u.unpack(s.name(), u.metered(file), 0)
}

func (u *unpacker) fail(name string, err error) {
	u.files = append(u.files, &logFile{name: name, failure: err})
}

// unpack reads a stream, whatever it turns out to be. layers counts the packings around it.
func (u *unpacker) unpack(name string, stream io.Reader, layers int) {
	r := bufio.NewReaderSize(&stickyReader{reader: stream}, 64<<10)
	hadHole := skipHole(r)
	start, err := r.Peek(tarBlock)
	switch {
	case len(start) == 0 && !errors.Is(err, io.EOF):
		u.fail(name, err)
	case len(start) == 0 && hadHole:
		u.fail(name, errOnlyNULs)
	case layers > maxLayers:
		u.fail(name, errTooDeep)
	case isTar(start):
		u.readTar(name, r, layers+1)
	case isZip(start):
		u.readZip(name, r, layers+1)
	case textfile.IsCompressed(start):
		if inner, err := textfile.Decompress(r); err != nil {
			u.fail(name, err)
		} else {
			u.unpack(name, u.limited(inner), layers+1)
		}
	default:
		file := &logFile{name: name}
		u.files = append(u.files, file)
		u.feed(file, textfile.Decode(r))
	}
}

// skipHole skips the NULs that start a log which was truncated while the server had it open, as
// logrotate's copytruncate does. It leaves those that belong to UTF-16 or UTF-32.
func skipHole(r *bufio.Reader) bool {
	start, _ := r.Peek(8)
	rest := bytes.TrimLeft(start, "\x00")
	isWide := len(start)-len(rest) < 4 && (bytes.IndexByte(rest, 0) >= 0 || bytes.HasPrefix(rest, []byte("\xFE\xFF")))
	return !isWide && skipNULs(r)
}

func skipNULs(r *bufio.Reader) (skipped bool) {
	for {
		ahead, _ := r.Peek(max(r.Buffered(), 1))
		nuls := len(ahead) - len(bytes.TrimLeft(ahead, "\x00"))
		if nuls == 0 {
			return skipped
		}
		_, _ = r.Discard(nuls)
		skipped = true
	}
}

// stickyReader repeats its first error, which a bufio.Reader would hand to one Peek and forget.
type stickyReader struct {
	reader io.Reader
	err    error
}

func (s *stickyReader) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.reader.Read(p)
	}
	return n, s.err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// metered reports progress as the source is read, and stops on cancellation.
func (u *unpacker) metered(stream io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := u.ctx.Err(); err != nil {
			return 0, err
		}
		n, err := stream.Read(p)
		u.advance(int64(n))
		return n, err
	})
}

func (u *unpacker) advance(n int64) {
	u.packed += n
	if u.options.Progress != nil {
		u.progress.Lock()
		defer u.progress.Unlock()
		u.done += n
		u.options.Progress(u.done, u.total)
	}
}

// limited stops unpacked data at the limit, and on cancellation.
func (u *unpacker) limited(stream io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := u.stop(); err != nil {
			return 0, err
		}
		n, err := stream.Read(p)
		u.unpacked += int64(n)
		return n, err
	})
}

// stop returns why no more should be unpacked, or nil.
func (u *unpacker) stop() error {
	switch {
	case u.unpacked > max(freeSize, maxRatio*u.packed):
		return errTooLarge
	case u.members > maxMembers:
		return fmt.Errorf("it holds more than %d files", maxMembers)
	default:
		return u.ctx.Err()
	}
}
