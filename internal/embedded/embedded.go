// Package embedded reads the YAML tables that are built into the binary.
package embedded

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Table decodes a list of rows. It panics on an unknown field or any other fault, which no input
// can cause.
func Table[Row any](name string, text []byte) []Row {
	var rows []Row
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&rows); err != nil {
		panic(fmt.Sprintf("embedded %s: %v", name, err))
	}
	return rows
}
