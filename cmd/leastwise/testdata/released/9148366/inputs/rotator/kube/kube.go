// Package kube has no real code. All that is known of it comes from stored/models.yaml.
package kube

type (
	Config struct{ Host string }
	Client struct{}
	Key    struct{ Namespace, Name string }
)

func Load() *Config                         { return nil }
func New(*Config) *Client                   { return nil }
func Switch(name string, on bool) *bool     { return nil }
func (*Client) In(namespace string) *Client { return nil }
func (*Client) Rotate(Key)                  {}
func (*Client) Scale(name string)           {}
func (*Client) Raw(method, path string)     {}
func (*Client) Lock(kind string)            {}
func (*Client) Apply(name string)           {}
func (*Client) Follow()                     {}
func (*Client) Prune()                      {}
func (*Client) Approve()                    {}
func (*Client) Fetch(any)                   {}
func (*Client) Grant()                      {}
func (*Client) Anything()                   {}
