package text

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"leastwise/internal/diag"
)

// WriteJSON writes a document as encoding/json would, indented. It streams, because a large
// cluster's audit is hundreds of megabytes.
func WriteJSON(w io.Writer, document any) error {
	encoder := jsontext.NewEncoder(diag.InertJSON(w), jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return json.MarshalEncode(encoder, document)
}
