package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"leastwise/internal/diag"
	"leastwise/internal/load/limit"
	"leastwise/internal/load/split"
	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// smallText is the size up to which a text is held whole, so that JSON can be tried again as
// YAML, and the aliases in a YAML List reach across its items.
const smallText = 2 * limit.MiB

// source is a stream to read and, after that, what it held.
type source struct {
	Stream
	open func() (io.ReadCloser, error)
	// inFolder marks a file that was found, not named, and so need not be a manifest at all.
	inFolder bool

	found *found
	// err is why it could not be read. mentionsRBAC is then set if it might have granted something.
	err          error
	mentionsRBAC bool
}

func (s *source) holdsObjects() bool { return s.found.count > 0 }

// readSources returns as soon as the context ends. A read from a pipe or a terminal cannot be
// interrupted, so it is left behind.
func readSources(ctx context.Context, sources []*source, options Options) error {
	done := make(chan struct{})
	go func() {
		readConcurrently(ctx, sources, options)
		close(done)
	}()
	select {
	case <-ctx.Done():
	case <-done:
	}
	return ctx.Err()
}

// readConcurrently gives each source what it held, or its error.
func readConcurrently(ctx context.Context, sources []*source, options Options) {
	cores := runtime.GOMAXPROCS(0)
	parsers := newParserPool(cores)
	var reading errgroup.Group
	reading.SetLimit(cores)
	for _, s := range sources {
		if ctx.Err() != nil {
			break
		}
		options.report("reading " + s.Name)
		reading.Go(func() error {
			if err := s.read(ctx, parsers, options.KeepStreams); err != nil {
				s.found, s.err = &found{}, s.locate(err)
			}
			return nil
		})
	}
	_ = reading.Wait() // Each source keeps its own error.
}

func (o Options) report(progress string) {
	if o.Progress != nil {
		o.Progress(progress)
	}
}

func (s *source) read(ctx context.Context, parsers *parserPool, keepText bool) error {
	s.mentionsRBAC = true // Until all of it has been seen.
	file, err := s.open()
	if err != nil {
		return err
	}
	defer file.Close()
	var raw io.Reader = file
	if keepText && s.Text == nil {
		var kept bytes.Buffer
		raw = io.TeeReader(file, &kept)
		defer func() { s.keep(kept.Bytes()) }()
	}
	text, err := textfile.Reader(raw)
	if err != nil {
		return err
	}
	start, complete, err := readAhead(text, smallText)
	if err != nil {
		return err
	}
	if bytes.IndexByte(start[:min(len(start), 512)], 0) >= 0 && !s.inFolder {
		return diag.Errorf(diag.Position{}, "this is a binary file, not YAML or JSON").
			WithRemedy("a packaged chart is read from a file whose name ends in .tgz")
	}
	return s.decode(ctx, parsers, withoutToolMessages(withLineFeeds(start)), complete, text)
}

// decode reads a text that is given as its start and, unless that is complete, the rest.
func (s *source) decode(ctx context.Context, parsers *parserPool, start []byte, complete bool, rest io.Reader) (err error) {
	isJSON := split.LooksLikeJSON(start)
	cut := split.YAML
	if !complete && split.StartsWithJSON(start) {
		cut = split.Sections
	} else if isJSON {
		cut = cutJSON
	}
	s.found, err = decodeStream(ctx, parsers, &s.Stream, io.MultiReader(bytes.NewReader(start), rest), cut)
	if err != nil && isJSON && complete && !errors.Is(err, limit.ErrExceeded) {
		// YAML's flow style, and JSON documents between "---", start as JSON does.
		if asYAML, yamlErr := decodeStream(ctx, parsers, &s.Stream, bytes.NewReader(start), split.YAML); yamlErr == nil {
			s.found, err = asYAML, nil
		}
	}
	if err == nil {
		s.found.checkTexts(start)
		return nil
	}
	if gap, isStandIn := standIn(s.position(0), start); isStandIn {
		s.found = &found{Objects: snapshot.Objects{Gaps: []diag.Gap{gap}}}
		return nil
	}
	s.mentionsRBAC = !complete || mentionsRBAC(start)
	if s.inFolder && !s.mentionsRBAC && isForeign(start, isJSON, err) {
		s.found = &found{}
		if isJSON {
			s.found.Warnings = []diag.Warning{diag.Warnf(s.position(0), "this is neither valid JSON nor a manifest, and was skipped")}
		}
		return nil
	}
	return err
}

// keep stores the bytes that were read, unpacked if they were compressed.
func (s *source) keep(saved []byte) {
	s.Text = saved
	if !textfile.IsCompressed(saved) {
		return
	}
	if unpacked, err := textfile.Reader(bytes.NewReader(saved)); err == nil {
		s.Text, _ = io.ReadAll(unpacked) // Decoding has met any error already.
		s.Origin = FromCompressedFile
	}
}

// isForeign reports whether a text that does not parse is another tool's, such as JSON with
// comments or a templated CI file, and not a broken manifest.
func isForeign(text []byte, isJSON bool, err error) bool {
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if errors.Is(err, limit.ErrExceeded) || mentions("apiVersion") || mentions("kind:") || mentions(`"kind"`) {
		return false
	}
	return isJSON || errors.Is(err, tree.ErrUnrendered) || bytes.HasPrefix(text, []byte("/")) || bytes.HasPrefix(text, []byte("{"))
}

// position places a line of the stream's text.
func (s *Stream) position(line int) diag.Position {
	if s.Lines != nil {
		line = s.Lines[line]
	}
	return diag.Position{File: s.Name, Line: line}
}

// locate gives an error the stream's name.
func (s *Stream) locate(err error) error {
	located, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return textfile.ReadError(s.Name, err)
	}
	line := located.Line
	located.Position = s.position(line)
	if line > 0 && located.Line == 0 && s.Origin != FromFile {
		located.Cause = fmt.Errorf("line %d of its rendered output: %w", line, located.Cause)
	}
	return located
}
