package testcluster

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"k8s.io/client-go/rest"
)

// Proxy puts a TLS proxy in front of the server, to watch requests or inject faults, and returns
// a configuration that reaches it with no credentials. The handler gets each request, and may pass
// it to server, which forwards it with upstream's credentials.
func Proxy(t testing.TB, upstream *rest.Config, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) *rest.Config {
	t.Helper()
	target, err := url.Parse(upstream.Host)
	check(t, err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.ErrorLog = log.New(io.Discard, "", 0)
	server.Transport, err = rest.TransportFor(upstream)
	check(t, err)
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	proxy.Config.ErrorLog, proxy.EnableHTTP2 = server.ErrorLog, true
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	return &rest.Config{Host: proxy.URL, QPS: -1, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
}
