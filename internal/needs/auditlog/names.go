package auditlog

import (
	"bytes"
	"path/filepath"
	"regexp"
)

// A name never decides how a file is read. It says only how much it takes to believe that a file
// without audit events was not meant to have any.
var (
	bookkeepingName = regexp.MustCompile(`^(\.git|\.hg|\.svn|\.DS_Store|__MACOSX|Thumbs\.db|lost\+found)$`)
	documentName    = regexp.MustCompile(`(?i)^(readme|licen[cs]e|notice|copying|changelog)([_-]\w+)?(\.txt)?$|\.(md|rst|adoc|sh|py|ps1|jq|kql)$`)
	// .yaml is not a document, because tools export logs under that name too.
	companionName = regexp.MustCompile(`(?i)^\.|^(notes?|todo|version|manifest|makefile|aws-logs-write-test)(\.txt)?$|sums?(\.txt|\.asc)?$|` +
		`\.(ya?ml|toml|ini|conf|cfg|tf|pos|pid|lock|sha\d*|md5|pem|crt|pub|minisig)$`)
	binaryCompanionName = regexp.MustCompile(`(?i)^\._|\.(sig|crc|png|jpe?g|gif|pdf)$`)
)

// isBookkeeping reports whether a file or folder is one that version control or a file system adds.
func isBookkeeping(name string) bool { return bookkeepingName.MatchString(name) }

// isWrittenByHand reports whether a whole text is a README or a script. It may quote events, which are no evidence.
func isWrittenByHand(name string, text []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	start, _ := findJSON(first)
	return documentName.MatchString(filepath.Base(name)) && start < 0 && !isDocument(first) && !isBinary(text)
}

// isCompanion reports whether text under this name is usually found beside logs, and is not one.
func isCompanion(name string) bool {
	return companionName.MatchString(filepath.Base(name)) || documentName.MatchString(filepath.Base(name))
}

// isBinaryCompanion is isCompanion for what is not text.
func isBinaryCompanion(name string) bool { return binaryCompanionName.MatchString(filepath.Base(name)) }
