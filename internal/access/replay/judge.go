package replay

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/access"
)

type review struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Spec       *spec            `json:"spec"`
	Status     span             `json:"status"`
	Items      []jsontext.Value `json:"items"`
}

// span is where a value stands in its document, so that the rest can be copied as it was written.
type span struct{ start, end int }

func (s *span) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	s.end = int(decoder.InputOffset())
	s.start = s.end - len(value)
	return err
}

// judge gathers the answers to reviews, one to a line.
type judge struct {
	authorizer *access.Authorizer
	refused    Refused
	lines      []byte
}

// answer takes a review, or an array or List of them.
func (j *judge) answer(text jsontext.Value) error {
	if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
		if err := text.Compact(lenient); err != nil {
			return err
		}
	}
	var r review
	var into any = &r
	if text.Kind() == '[' {
		into = &r.Items
	}
	if err := json.Unmarshal(text, into, lenient); err != nil {
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return fmt.Errorf("has a value of the wrong type at %q", wrong.JSONPointer)
		}
		return err
	}
	if r.Items == nil {
		return j.decide(&r, text)
	}
	for _, item := range r.Items {
		if err := j.answer(item); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) decide(r *review, text []byte) error {
	user, request, err := r.question()
	if err != nil {
		return err
	}
	grant, allowed := j.authorizer.FirstGrant(user, request)
	if !allowed {
		j.refused(user, request)
	}
	var rest []byte
	if r.Status.end > 0 {
		j.lines, rest = append(j.lines, text[:r.Status.start]...), text[r.Status.end:]
	} else {
		brace := len(text) - 1
		j.lines, rest = append(append(j.lines, text[:brace]...), `,"status":`...), text[brace:]
	}
	j.lines = strconv.AppendBool(append(j.lines, `{"allowed":`...), allowed)
	if allowed {
		// The only error is for broken UTF-8, which is replaced.
		j.lines, _ = jsontext.AppendQuote(append(j.lines, `,"reason":`...), reason(grant))
	}
	j.lines = append(append(append(j.lines, '}'), rest...), '\n')
	return nil
}

func reason(grant access.Grant) string {
	if grant.Binding == nil {
		return grant.Authorizer + ": " + grant.Reason
	}
	return "RBAC: " + grant.Binding.Title() + " gives " + grant.Binding.RoleTitle() + " to " + grant.Bound.Subject.String()
}
