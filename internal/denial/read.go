package denial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
)

const (
	// longestMessage is how far a message may reach after its first words. Only a list of rules gets near it.
	longestMessage = 1 << 20
	// longestLead is how far before those words the name and the namespace of the object may be.
	longestLead = 2048
	// mostMessages and mostNames bound the memory. The second keeps one request for ever new objects from
	// using up the first.
	mostMessages = 10000
	mostNames    = 200
)

// opening is the first words of a message. read gets a cursor after them, and leaves it after what it took.
type opening struct {
	words string
	read  func(*scanner, *cursor) bool
}

// openings are by their first byte.
var openings = [256][]opening{
	'U': {{"User", (*scanner).aboutUser}},
	'u': {{"user", (*scanner).aboutUser}},
	'F': {{"Forbidden (user=", (*scanner).fromKubelet}},
	'f': {{"forbidden:", (*scanner).refusal}},
	'a': {{"attempt to grant extra privileges:", (*scanner).oldEscalation}, {"admission webhook", (*scanner).webhook}},
	'V': {{"ValidatingAdmissionPolicy", (*scanner).policy}},
}

// scanner slides a window over the text.
type scanner struct {
	file   string
	window []byte
	// at is the offset being looked at, and taken the end of the last message.
	at, taken int
	// line is the number of the line at the offset counted.
	line, counted int

	log      Log
	seen     map[string]*Seen
	names    map[nameless]int
	cut, all *Seen
}

type nameless struct {
	user    string
	request rbac.Request
}

// Read finds the messages in a text, in linear time and bounded memory. A text without one is an error.
func Read(ctx context.Context, file string, text io.Reader) (*Log, error) {
	s := &scanner{file: file, line: 1, seen: map[string]*Seen{}, names: map[nameless]int{}, cut: &Seen{}, all: &Seen{}}
	var buffer bytes.Buffer
	for ended := false; !ended; {
		_, err := io.CopyN(&buffer, text, 2*longestMessage)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return nil, textfile.ReadError(file, err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.window = buffer.Bytes()
		if ended {
			s.scan(len(s.window))
		} else {
			s.scan(len(s.window) - longestMessage)
			buffer.Next(s.slide())
		}
	}
	return s.result()
}

func (s *scanner) scan(end int) {
	for ; s.at < end; s.at++ {
		for _, o := range openings[s.window[s.at]] {
			if s.at+1 < len(s.window) && isLetter(rune(s.window[s.at+1])) && s.window[s.at+1] != o.words[1] {
				continue
			}
			if c := (cursor{text: s.window, at: s.at}); c.phrase(o.words) && o.read(s, &c) {
				s.at, s.taken = c.at-1, c.at
				break
			}
		}
	}
}

// slide returns how many bytes at the start of the window are done with, and moves the offsets by that.
func (s *scanner) slide() int {
	s.position()
	done := s.at - longestLead
	s.at, s.counted, s.taken = s.at-done, s.counted-done, max(s.taken-done, 0)
	return done
}

func (s *scanner) position() diag.Position {
	s.line += bytes.Count(s.window[s.counted:s.at], []byte("\n"))
	s.counted = s.at
	return diag.Position{File: s.file, Line: s.line}
}

func (s *scanner) count(seen *Seen) {
	if seen.Count == 0 {
		seen.Position = s.position()
	}
	seen.Count++
}

// isNew counts a message, which the key identifies, and reports whether it is to be kept.
func (s *scanner) isNew(seen *Seen, key string, hasRoom bool) bool {
	switch first := s.seen[key]; {
	case first != nil:
		first.Count++
	case !hasRoom || len(s.seen) == mostMessages:
		s.count(s.all)
	default:
		s.count(seen)
		s.seen[key] = seen
		return true
	}
	return false
}

func (s *scanner) addDenial(d *Denial) {
	r, kind := d.Request, nameless{d.User, d.Request}
	kind.request.Name = ""
	key := strings.Join([]string{"denial", d.User, r.Verb, r.Group, r.Resource, r.Namespace, r.Name, r.URL}, "\x00")
	if s.isNew(&d.Seen, key, r.Name == "" || s.names[kind] < mostNames) {
		s.names[kind]++
		s.log.Denials = append(s.log.Denials, d)
	}
}

func (s *scanner) addEscalation(e *Escalation) {
	if s.isNew(&e.Seen, fmt.Sprintf("escalation %q", []any{e.User.Name, e.Resource, e.Namespace, e.Name, e.Rules}), len(s.log.Escalations) < mostNames) {
		s.log.Escalations = append(s.log.Escalations, e)
	}
}

func (s *scanner) addRefusal(r *Refusal) {
	if s.isNew(&r.Seen, r.ID+" "+r.Name, len(s.log.Refusals) < mostNames) {
		s.log.Refusals = append(s.log.Refusals, r)
	}
}

func (s *scanner) result() (*Log, error) {
	switch {
	case len(s.seen) > 0:
	case s.cut.Count > 0:
		return nil, diag.Errorf(s.cut.Position, `this "Forbidden" message is cut off or changed, and there is no other`).
			WithRemedy(`give the whole message, up to "in the namespace ..." or "at the cluster scope"`)
	default:
		return nil, diag.Errorf(diag.Position{File: s.file}, `has no "Forbidden" message from Kubernetes`).
			WithRemedy(`give a text with a message such as: User "dana" cannot list resource "pods" in API group "" at the cluster scope`)
	}
	if s.cut.Count > 0 {
		s.log.Gaps = append(s.log.Gaps, diag.GapCutDenial.New(s.cut.Position,
			`a "Forbidden" message is cut off or changed, and was not read in full (%d in all)`, s.cut.Count))
	}
	if s.all.Count > 0 {
		s.log.Gaps = append(s.log.Gaps, diag.GapManyDenials.New(s.all.Position,
			`there are too many different "Forbidden" messages, so some were left out (%d in all)`, s.all.Count))
	}
	return &s.log, nil
}
