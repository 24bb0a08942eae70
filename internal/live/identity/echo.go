package identity

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"
)

// anonymous returns a configuration for the same server with no credential.
func anonymous(config *rest.Config) *rest.Config {
	config = rest.AnonymousClientConfig(config)
	config.Wrap(withoutEchoes)
	return config
}

// withoutEchoes guards against a server or a proxy that repeats the request's credential in a refusal, whose
// text goes into errors and gaps.
func withoutEchoes(next http.RoundTripper) http.RoundTripper { return echoFilter{next} }

type echoFilter struct{ next http.RoundTripper }

func (f echoFilter) RoundTrip(request *http.Request) (*http.Response, error) {
	// A shorter value is no secret, and replacing it would garble ordinary words.
	const shortestSecret, longestRefusal = 8, 1 << 20
	response, err := f.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longestRefusal))
	if err != nil {
		return nil, err
	}
	_, header, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()
	for _, secret := range []string{header, password} {
		if len(secret) >= shortestSecret {
			// The length stays, since protobuf records it.
			body = bytes.ReplaceAll(body, []byte(secret), bytes.Repeat([]byte("*"), len(secret)))
		}
	}
	filtered := *response
	filtered.Body = io.NopCloser(bytes.NewReader(body))
	return &filtered, nil
}
