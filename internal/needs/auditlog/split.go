package auditlog

import "bytes"

// splitter cuts the records out of JSON documents of any size: arrays, exports that keep a list
// under some name, query results in tables, and records that simply follow one another. It matches
// brackets and no more; workers find out whether a record is sound.
type splitter struct {
	input
	// emit is given text that is valid only during the call.
	emit func(record)
	// indent is the white space before pos on its line, or -1 after anything else.
	indent int
	// ended is set once a truncated record has been reported.
	ended bool
	// sent counts the records.
	sent int
}

func (s *splitter) split() {
	for {
		switch b, ok := s.nextToken(); {
		case !ok:
			return
		case b == '[':
			s.list(s.value)
		case b == '{':
			s.document(false)
		default:
			s.skipDamage(0)
		}
	}
}

// nextToken lets go of what has been read, and returns the next byte that is not a separator.
func (s *splitter) nextToken() (byte, bool) {
	for s.start = s.pos; s.pos < len(s.buffer) || s.fill(); s.start = s.pos {
		b := s.buffer[s.pos]
		if !isSpace(b) && b != ',' {
			return b, true
		}
		s.advance(b)
	}
	return 0, false
}

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

func (s *splitter) advance(b byte) {
	s.pos++
	switch {
	case b == '\n':
		s.line, s.indent = s.line+1, 0
	case s.indent >= 0 && isSpace(b):
		s.indent++
	default:
		s.indent = -1
	}
}

// list calls item at the start of each object or array in the array at pos.
func (s *splitter) list(item func()) {
	s.advance('[')
	indent := 0
	for {
		switch b, ok := s.nextToken(); {
		case !ok:
			s.send(record{line: s.line, truncated: true})
			return
		case b == ']':
			s.advance(b)
			return
		case b == '{' || b == '[':
			indent = max(s.indent, 0)
			item()
		case b == '"' && s.quotedItem():
		default:
			s.skipDamage(indent)
		}
	}
}

// quotedItem emits the string at pos, if it is an item of a list and not the name of a member.
func (s *splitter) quotedItem() bool {
	line := s.line
	s.skipString()
	length := s.pos - s.start
	for (s.pos < len(s.buffer) || s.fill()) && isSpace(s.buffer[s.pos]) {
		s.advance(s.buffer[s.pos])
	}
	if s.pos == len(s.buffer) || s.buffer[s.pos] != ',' && s.buffer[s.pos] != ']' {
		s.pos, s.line = s.start, line
		return false
	}
	s.send(record{text: s.buffer[s.start : s.start+length], line: line})
	return true
}

func (s *splitter) value() { s.send(s.cutValue(nil)) }

// document emits the object at pos. If it turns out to hold lists, it emits their records, and then
// the envelope: the object with those lists empty.
func (s *splitter) document(inTable bool) {
	var columns [][]byte
	var earlyRows record
	var envelope []byte
	sentBefore := s.sent
	r := s.cutValue(func(key []byte) bool {
		if !isListKey(key) && (!inTable || string(key) != "columns" && string(key) != "rows") {
			return false
		}
		if envelope = append(append(envelope, s.buffer[s.start:s.pos]...), "[]"...); len(envelope) > MaxRecord {
			s.err = errTooLong
		}
		switch {
		case string(key) == "tables" && !inTable:
			s.list(func() { s.document(true) })
		case string(key) == "columns":
			columns = columnNames(s.cutValue(nil).text)
		case string(key) == "rows" && columns == nil:
			earlyRows = s.cutValue(nil)
			earlyRows.text = bytes.Clone(earlyRows.text)
		case string(key) == "rows":
			s.rows(columns)
		default:
			s.list(s.value)
		}
		s.start = s.pos
		return true
	})
	if earlyRows.text != nil {
		held := splitter{input: input{buffer: earlyRows.text, line: earlyRows.line}, emit: s.send}
		held.rows(append([][]byte{}, columns...))
	}
	switch {
	case envelope == nil:
		s.send(r)
	case r.truncated:
		s.send(record{line: s.line, truncated: true})
	default:
		s.send(record{text: append(envelope, r.text...), line: r.line, isEnvelope: true, listed: s.sent - sentBefore})
	}
}

func (s *splitter) rows(columns [][]byte) {
	s.list(func() {
		row := s.cutValue(nil)
		row.columns = columns
		s.send(row)
	})
}

func (s *splitter) send(r record) {
	if !s.ended {
		s.ended = r.truncated
		s.sent++
		s.emit(r)
	}
}

// cutValue moves past the object or array at pos. At each of its members that is an array, it calls
// consume, if set, which may read that array; the text returned is then incomplete.
//
// A damaged record ends where the next one starts a line at the same indentation.
func (s *splitter) cutValue(consume func(key []byte) bool) record {
	s.start = s.pos
	line, indent, opening := s.line, s.indent, s.buffer[s.pos]
	var key []byte
	var previous byte
	for depth := 0; s.pos < len(s.buffer) || s.fill(); {
		b := s.buffer[s.pos]
		if isSpace(b) {
			s.advance(b)
			continue
		}
		continues := indent == 0 && (previous == '[' || previous == ',' || previous == ':')
		if depth > 0 && b == opening && indent >= 0 && s.indent == indent && !continues {
			return record{text: s.buffer[s.start:s.pos], line: line}
		}
		previous = b
		switch {
		case b == '"':
			from := s.pos - s.start
			s.skipString()
			if depth == 1 && consume != nil {
				key = append(key[:0], bytes.Trim(s.buffer[s.start+from:s.pos], `"`)...)
			}
			continue
		case b == '[' && depth == 1 && consume != nil && consume(key):
			continue
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
		s.advance(b)
		if depth == 0 {
			return record{text: s.buffer[s.start:s.pos], line: line}
		}
	}
	return record{text: s.buffer[s.start:s.pos], line: line, truncated: true}
}

// skipString stops at a line's end too, which no sound string reaches.
func (s *splitter) skipString() {
	s.advance('"')
	for escaped := false; s.pos < len(s.buffer) || s.fill(); {
		for i, b := range s.buffer[s.pos:] {
			switch {
			case b == '\n':
				s.pos += i
				return
			case b == '"' && !escaped:
				s.pos += i + 1
				return
			}
			escaped = b == '\\' && !escaped
		}
		s.pos = len(s.buffer)
	}
}

// skipDamage reports what is at pos, and moves to the next line on which a record may start or
// its list end.
func (s *splitter) skipDamage(indent int) {
	s.send(record{line: s.line})
	for s.advance(s.buffer[s.pos]); ; s.advance(s.buffer[s.pos]) {
		b, ok := s.nextToken()
		if !ok || s.indent >= 0 && s.indent <= indent && (b == '{' || b == '[' || b == ']') {
			return
		}
	}
}

// columnNames reads [{"name": "Verb", "type": "string"}, ...].
func columnNames(array []byte) [][]byte {
	names := [][]byte{}
	c := newCursor(array, new([]byte))
	for more := c.enter('[', ']'); more; more = c.next(']') {
		var name []byte
		for more := c.enter('{', '}'); more; more = c.next('}') {
			if key, value := c.key(), c.text(); string(key) == "name" {
				name = bytes.Clone(value)
			}
		}
		names = append(names, name)
	}
	return names
}
