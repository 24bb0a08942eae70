package redact

import (
	"regexp"
	"strings"
)

// These are not left to url.Parse, which fails on some passwords and misreads an address with no scheme.
const (
	// userInfo may have a "/" in its password, unless that starts like a port.
	userInfo = `(?:[^/\s:@\[]*:(?:\d*[^\d/\s]|/)\S*@|[^/\s]*@)`
	query    = `\?\S*[^\s,;:"']`
)

var (
	// badPort is a password whose "@" and host are missing.
	badPort          = regexp.MustCompile(`(://[\w.-]+):\d*[^\d\s/,;:"')][^\s/,]*`)
	privateInURL     = regexp.MustCompile(`://` + userInfo + `?([^\s?]*)(?:` + query + `)?`)
	privateInAddress = regexp.MustCompile(`^((?:[\w+:]+://)?)(` + userInfo + `?)([^?]*)(.*)`)
)

// URLs removes the user, the password and the query from the URLs in a text.
func URLs(text string) string {
	return badPort.ReplaceAllString(privateInURL.ReplaceAllString(text, "://$1"), "$1")
}

// Address is URLs for one address, which may lack a scheme. It keeps the "git@" of an address for SSH.
func Address(address string) string {
	parts := splitAddress(address)
	if parts.scheme == "" && parts.user == "git@" {
		return parts.user + parts.rest
	}
	return badPort.ReplaceAllString(parts.scheme+parts.rest, "$1")
}

// About removes an address's credentials from a message about it, even where that quotes only a part of them.
func About(address, message string) string {
	parts := splitAddress(address)
	if _, password, found := strings.Cut(parts.user, ":"); found {
		parts.user = password
	}
	secrets := word.FindAllString(parts.user, -1)
	for parameter := range strings.SplitSeq(parts.query, "&") {
		_, value, _ := strings.Cut(parameter, "=")
		secrets = append(secrets, value)
	}
	return Values(URLs(strings.ReplaceAll(message, address, Address(address))), secrets...)
}

type addressParts struct{ scheme, user, rest, query string }

func splitAddress(address string) addressParts {
	match := privateInAddress.FindStringSubmatch(strings.Join(strings.Fields(address), "%20"))
	if match[2]+match[4] == "" {
		return addressParts{rest: address}
	}
	return addressParts{match[1], match[2], match[3], match[4]}
}
