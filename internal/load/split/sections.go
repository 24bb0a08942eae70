package split

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
)

// documentStart matches what may stand before a document: "---", comments and blank lines.
var documentStart = regexp.MustCompile(`\A(?:---\s|\s*#.*\n|\s*\n)*`)

// StartsWithJSON reports whether a stream's first document looks like JSON.
func StartsWithJSON(start []byte) bool { return LooksLikeJSON(start[len(documentStart.Find(start)):]) }

// Sections cuts a stream that may have JSON between "---" lines. Each section is cut as JSON or as YAML.
// One that is larger than whole is taken for JSON if it starts like JSON.
func Sections(r io.Reader, whole, size int, emit func(Piece) error) error {
	section := &sectionReader{source: bufio.NewReaderSize(r, PieceBytes)}
	room := bytes.NewBuffer(make([]byte, 0, whole+bytes.MinRead))
	for line := 1; !section.isLast; {
		section.ended = false
		room.Reset()
		_, err := room.ReadFrom(io.LimitReader(section, int64(whole)))
		if err != nil {
			return err
		}
		head := room.Bytes()
		content := head[len(documentStart.Find(head)):]
		isJSON := LooksLikeJSON(content) && (!section.ended || json.Valid(content))
		if isJSON {
			line, head = line+countLines(head[:len(head)-len(content)]), content
		}
		lastLine := line
		count := func(piece Piece) error {
			lastLine = piece.Line + countLines(piece.Text)
			return emit(piece)
		}
		if text := io.MultiReader(bytes.NewReader(head), section); isJSON {
			err = jsonFrom(line, &withoutComments{Reader: text}, size, count)
			line = lastLine
		} else {
			counted := &lineCounter{Reader: text}
			err = yamlFrom(line, counted, whole, size, emit)
			line += counted.lines
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sectionReader ends before each line that starts with "---", until ended is cleared.
type sectionReader struct {
	source        *bufio.Reader
	ended, isLast bool
}

func (r *sectionReader) Read(p []byte) (int, error) {
	if r.ended {
		return 0, io.EOF
	}
	const marker = "\n---"
	// A marker that starts in p is seen whole, with the byte after it.
	p = p[:min(len(p), r.source.Size()-len(marker))]
	ahead, err := r.source.Peek(len(p) + len(marker))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if len(ahead) == 0 {
		r.ended, r.isLast = true, true
		return 0, io.EOF
	}
	if end := bytes.Index(ahead, []byte(marker)); end >= 0 && end < len(p) {
		r.ended = startsWithWord(ahead[end+1:], "---")
		ahead = ahead[:end+1]
	}
	return r.source.Discard(copy(p, ahead))
}

// withoutComments turns the lines that start with "#" into spaces. JSON has no such line, but YAML allows it around JSON.
type withoutComments struct {
	io.Reader
	startsLine, inComment bool
}

func (r *withoutComments) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for at := 0; at < n; at++ {
		if !r.inComment {
			next := bytes.IndexByte(p[at:n], '#')
			if next < 0 {
				break
			}
			at += next
			r.inComment = at == 0 && r.startsLine || at > 0 && p[at-1] == '\n'
		}
		if r.inComment = r.inComment && p[at] != '\n'; r.inComment {
			p[at] = ' '
		}
	}
	if n > 0 {
		r.startsLine = p[n-1] == '\n'
	}
	return n, err
}

type lineCounter struct {
	io.Reader
	lines int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.lines += countLines(p[:n])
	return n, err
}
