package load

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"leastwise/internal/load/limit"
	"leastwise/internal/load/split"
	"leastwise/internal/load/tree"
)

// parserPool bounds how many pieces are in memory at once.
type parserPool struct {
	idle chan *tree.Parser
	// large is held while a large piece is parsed, since that can take a hundred times its size.
	large sync.Mutex
}

func newParserPool(size int) *parserPool {
	pool := &parserPool{idle: make(chan *tree.Parser, size)}
	for range size {
		pool.idle <- new(tree.Parser)
	}
	return pool
}

// job is the decoding of one piece.
type job struct {
	split.Piece
	// itemType is what the List's head says its items are.
	itemType objectType
	found
	err error
}

// streamDecoder decodes the pieces of one stream concurrently, and keeps their order.
type streamDecoder struct {
	parsers *parserPool
	stream  *Stream

	jobs    []*job
	running sync.WaitGroup
	failed  atomic.Bool
	// list is what is known so far of the List that is being cut, and listStart its first job.
	list      listHeader
	listStart int
}

var errStopped = errors.New("an earlier piece failed")

// cutter is split.YAML, split.Sections or cutJSON.
type cutter func(text io.Reader, whole, size int, emit func(split.Piece) error) error

func cutJSON(text io.Reader, _, size int, emit func(split.Piece) error) error {
	return split.JSON(text, size, emit)
}

// decodeStream returns the objects in a text, or the error that comes first in it.
func decodeStream(ctx context.Context, parsers *parserPool, stream *Stream, text io.Reader, cut cutter) (*found, error) {
	s := &streamDecoder{parsers: parsers, stream: stream}
	accept := func(piece split.Piece) error {
		if s.failed.Load() {
			return errStopped
		}
		s.accept(piece)
		return ctx.Err()
	}
	err := cut(text, smallText, split.PieceBytes, accept)
	s.running.Wait()
	all := &found{}
	for _, j := range s.jobs {
		if j.err != nil {
			return nil, j.err
		}
		all.add(&j.found)
	}
	if all.Cluster != nil {
		markLive(&all.Objects)
	}
	if all.isSnapshot {
		all.documents, all.exportedDocuments, all.unreadObjects, all.exportedGaps = nil, nil, nil, nil
	}
	all.Gaps = append(all.Gaps, all.unreadObjects...)
	return all, err
}

func (s *streamDecoder) accept(piece split.Piece) {
	j := &job{Piece: piece}
	switch piece.Part {
	case split.ListHead:
		s.list, s.listStart = listHeader{}, len(s.jobs)
	case split.ListItems:
		j.itemType = s.list.itemType()
	}
	s.jobs = append(s.jobs, j)
	s.start(j)
	if piece.Part == split.ListHead || piece.Part == split.ListTail {
		s.running.Wait()
	}
	if piece.Part == split.ListTail {
		s.finishList()
	}
}

// finishList decodes again the items that had to wait for a kind that came after them.
func (s *streamDecoder) finishList() {
	for _, j := range s.jobs[s.listStart:] {
		if itemType := s.list.itemType(); j.Text != nil && itemType != j.itemType {
			j.itemType, j.found = itemType, found{}
			s.start(j)
		}
	}
	s.running.Wait()
	for _, j := range s.jobs[s.listStart:] {
		j.Release()
	}
}

func (s *streamDecoder) start(j *job) {
	parser := <-s.parsers.idle
	s.running.Go(func() {
		if len(j.Text) > limit.MiB {
			s.parsers.large.Lock()
			defer s.parsers.large.Unlock()
		}
		j.err = s.decode(j, parser)
		if j.err != nil {
			s.failed.Store(true)
		}
		s.parsers.idle <- parser
	})
}

func (s *streamDecoder) decode(j *job, parser *tree.Parser) error {
	d := decoder{found: &j.found, stream: s.stream}
	visit := func(document tree.Value) error {
		if document.Kind() == tree.String {
			d.texts = append(d.texts, d.at(document))
		} else if document.Kind() == tree.List && j.Part == split.Documents {
			d.otherData++
		}
		return d.document(document, j.itemType)
	}
	if j.Part == split.ListHead || j.Part == split.ListTail {
		visit = func(document tree.Value) error {
			d.checkJoined(document)
			s.list.read(document)
			return nil
		}
	}
	var err error
	if j.IsJSON {
		err = parser.JSON(j.Text, j.Line, visit)
	} else {
		err = parser.YAML(asUTF8(j.Text), j.Line, visit)
	}
	if j.Part == split.ListTail {
		d.checkList(s.list)
	}
	if j.Part != split.ListItems || !d.sawUntyped {
		j.Release()
	}
	return err
}
