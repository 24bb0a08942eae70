// Package running has only tests. They install, upgrade and remove manifests with the real kubectl, Helm
// and Flux, on a real API server, under the roles that Leastwise works out.
package running
