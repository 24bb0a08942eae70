package load

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
)

// This file recognises what a failed download, export or checkout leaves where a manifest should be. Its
// messages never quote the file, which could hold anything.

// checkTexts takes a document of plain text for a stand-in, since no program's YAML or JSON is one. Only
// among another program's data is it harmless.
func (f *found) checkTexts(start []byte) {
	if len(f.texts) == 0 || f.count == 0 && (f.otherData > 0 || isErrorPage(f.texts[0])) {
		return
	}
	gap, _ := standIn(f.texts[0], start)
	f.Gaps = append(f.Gaps, gap)
}

// standIn returns the gap for a text that is no manifest, and whether its start shows what it is.
func standIn(at diag.Position, start []byte) (gap diag.Gap, recognised bool) {
	start = bytes.TrimSpace(start[:min(len(start), 512)])
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) })
	}
	switch {
	case hasPrefix("version https://git-lfs"):
		return diag.GapStandIn.New(at, "this file is a Git LFS pointer, not the manifest").WithRemedy("run git lfs pull"), true
	case hasPrefix("$ANSIBLE_VAULT", "\x00GITCRYPT", "-----BEGIN PGP", "-----BEGIN AGE", "age-encryption.org"):
		return encrypted(at), true
	case bytes.IndexByte(start, 0) >= 0:
		return diag.GapStandIn.New(at, "this is a binary file, not YAML or JSON"), true
	case hasPrefix("<") && !hasPrefix("<<", "<%"):
		return diag.GapStandIn.New(at, "this file is a web page or XML, not a manifest").WithRemedy("download it again"), true
	case errorMessage.Match(start):
		return savedError(at), true
	default:
		return diag.GapStandIn.New(at, "this is plain text, not a manifest"), false
	}
}

func encrypted(at diag.Position) diag.Gap {
	return diag.GapStandIn.New(at, "this is encrypted, so Leastwise cannot tell what it contains").WithRemedy("decrypt it first, or leave it out with --exclude")
}

func savedError(at diag.Position) diag.Gap {
	return diag.GapStandIn.New(at, "this is a saved error message, not a manifest").WithRemedy("download or export it again")
}

// errorMessage matches how an HTTP server, kubectl, Helm and curl start to report a failure.
var errorMessage = regexp.MustCompile(`^(?i:HTTP/|[45]\d\d\b|errors?(:|$| from server)|fatal:|curl:|unable to connect|the connection to the server|E\d{4} )`)

// isErrorPage reports whether a file's name says that it is meant to be an error.
func isErrorPage(at diag.Position) bool { return errorPageName.MatchString(filepath.Base(at.File)) }

var errorPageName = regexp.MustCompile(`^[45][\dx]{2}\.|error`)

// errorFields are all that the JSON error replies of common servers have.
var errorFields = []string{"code", "detail", "details", "documentation_url", "error", "error_description", "errors", "message", "path", "reason", "requestId", "status", "statusCode", "timestamp", "title", "type"}

// isStandIn reports, with a gap, a map that is a server's or a tool's reply, or is encrypted as a whole.
func (d *decoder) isStandIn(o object) bool {
	at := d.at(o.Value)
	switch {
	case o.stored():
		return false
	case strings.HasPrefix(o.kind, encryptedValue), o.kind == "" && o.Get("data").Kind() == tree.String && o.Get("sops", "mac").Kind() == tree.String:
		d.Gaps = append(d.Gaps, encrypted(at))
	case o.kind == "Status" && o.name() == "" && o.apiVersion == "v1", o.kind == "" && isErrorReply(o.Value) && !isErrorPage(at):
		d.Gaps = append(d.Gaps, savedError(at))
	case o.groupKind().group == "meta.k8s.io":
		d.Gaps = append(d.Gaps, diag.GapStandIn.New(at, "a %s only describes objects, and does not contain them", o.kind).WithRemedy("export them again with -o yaml"))
	default:
		return false
	}
	return true
}

func isErrorReply(v tree.Value) bool {
	reportsFailure := false
	for key := range v.Fields() {
		isFailure := errorMessage.Match(key.Bytes()) || key.Is("message") || key.Is("detail")
		if !isFailure && !slices.Contains(errorFields, key.Text()) {
			return false
		}
		reportsFailure = reportsFailure || isFailure
	}
	return reportsFailure
}

// toolMessages matches the lines that Helm, kubectl and Kustomize print before their output without failing.
var toolMessages = regexp.MustCompile(`\A((WARNING:|Warning:|Pulled:|Digest:|level=(INFO|WARN)|[IW]\d{4} |[\w-]+\.go:\d+:|\d{4}/\d\d/\d\d ).*\n)+`)

// withoutToolMessages turns those lines into comments of the same length.
func withoutToolMessages(text []byte) []byte {
	messages := toolMessages.Find(text)
	if messages == nil {
		return text
	}
	text = bytes.Clone(text)
	for line := range bytes.Lines(text[:len(messages)]) {
		line[0] = '#'
	}
	return text
}
