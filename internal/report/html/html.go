// Package html writes an audit as one HTML file that needs no network. The file holds the
// report as data and a script that shows it; no text from the input is ever markup.
package html

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/report"
	"leastwise/internal/report/inventory"
	"leastwise/internal/report/text"
	"leastwise/internal/textfile"
)

//go:embed assets/*.js assets/report.css assets/page.html
var assets embed.FS

// scripts share one scope, and the last one starts the page.
var scripts = []string{
	"dom.js", "lists.js", "words.js", "address.js", "controls.js", "namespace.js", "query.js", "usage.js",
	"advice.js", "fleet.js", "verdict.js", "graph.js", "paths.js", "problem.js", "findings.js", "subjects.js", "cells.js", "matrix.js", "panel.js", "gaps.js",
	"print.js", "main.js",
}

// compressAbove is the size in bytes past which the data is compressed. Below it, grep can read the file.
const compressAbove = 1 << 20

// Report is all that the page shows.
type Report struct {
	Audit      *report.Audit
	AdminPaths []report.AdminPath
	Inventory  inventory.Inventory
	// Version is the program's.
	Version string
	// LogFiles and NeedsFiles name the audit logs and the saved needs.
	LogFiles, NeedsFiles []string
}

// data is what the script reads. assets/types.js describes it from that side.
type data struct {
	// Audit lacks its findings, its change and the objects of its advice.
	Audit       report.Audit `json:"audit"`
	Inputs      []string     `json:"inputs"`
	FoldsAddOns bool         `json:"foldsAddOns"`
	KubeVersion string       `json:"kubeVersion"`
	LogFiles    []string     `json:"logFiles"`
	NeedsFiles  []string     `json:"needsFiles"`
	findings
	pathTable
	inventory.Inventory
}

func (r Report) data() data {
	paths := newPathTable(r.AdminPaths)
	d := data{
		Audit: *r.Audit, Inputs: r.Audit.Input.Names(), FoldsAddOns: r.Audit.FoldsAddOns, KubeVersion: r.Audit.Model.KubeVersion,
		LogFiles: lists.Map(r.LogFiles, textfile.Name), NeedsFiles: lists.Map(r.NeedsFiles, textfile.Name),
		findings: newFindings(r.Audit, paths), Inventory: r.Inventory,
	}
	d.Audit.Findings, d.Audit.Change, d.pathTable = nil, nil, *paths
	d.Audit.Advice = lists.Map(r.Audit.Advice, func(advice report.Advice) report.Advice {
		advice.Objects = nil
		return advice
	})
	return d
}

// Write writes the file.
func (r Report) Write(w io.Writer) error {
	payload, err := encode(r.data())
	if err != nil {
		return err
	}
	plain, err := r.plainText()
	if err != nil {
		return err
	}
	page, err := template.New("page").Parse(asset("page.html"))
	if err != nil {
		return err
	}
	style, script := asset("report.css"), `"use strict";`+"\n"+asset(scripts...)
	return page.Execute(w, map[string]any{
		"Title": text.Printable(strings.Join(r.Audit.Input.Names(), ", ")), "Version": r.Version, "Plain": plain,
		"Policy": fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'", hashSource(script), hashSource(style)),
		"Style": template.CSS(style), "Script": template.JS(script), "Data": template.JS(payload),
	})
}

// plainText is the terminal's view, for a mail client or a preview that runs no script.
func (r Report) plainText() (string, error) {
	page := text.Audit(r.Audit, false)
	text.Ending(page, &r.Audit.Header, false)
	var plain strings.Builder
	err := text.Terminal{Width: text.DefaultWidth}.Write(&plain, page)
	return plain.String(), err
}

// encode returns JSON that cannot end a script element: the data itself or, if that is large, a
// string that holds it gzipped, in base64.
func encode(d data) ([]byte, error) {
	var plain bytes.Buffer
	if err := json.NewEncoder(diag.InertJSON(&plain)).Encode(d); err != nil || plain.Len() <= compressAbove {
		return plain.Bytes(), err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if _, err := plain.WriteTo(zipper); err != nil {
		return nil, err
	}
	if err := zipper.Close(); err != nil {
		return nil, err
	}
	return json.Marshal(packed.Bytes())
}

// asset joins embedded files. A browser drops carriage returns before it checks a hash, so this does too.
func asset(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		text.Write(bytes.ReplaceAll(content, []byte("\r"), nil))
	}
	return text.String()
}

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
