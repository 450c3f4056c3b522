package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const minTokenBytes = 16

// Listen opens an address such as "127.0.0.1:8700", unless the token is too weak for it.
func Listen(address, token string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: give HOST:PORT, such as 127.0.0.1:8700", err)
	}
	if err := checkExposure(resolved, token); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", resolved.String())
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address, or port 0 for any that is free", err)
	}
	return listener, nil
}

func checkExposure(address net.Addr, token string) error {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsLoopback() || len(token) >= minTokenBytes {
		return nil
	}
	return fmt.Errorf("%s is not loopback, and whoever reaches it can run commands: set TEV_TOKEN to a secret of %d or more characters, such as `openssl rand -hex 16` prints", address, minTokenBytes)
}

// guard keeps out web pages, and clients without the token.
func guard(next http.Handler, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case fromAnotherOrigin(r):
			refuse(w, http.StatusForbidden, "a web page of another origin may not use this server")
		case token == "" && !isLoopbackName(r.Host):
			// A page whose own name was pointed at this machine is of the same origin, but still sends that name.
			refuse(w, http.StatusForbidden, "without a token, this server answers only to localhost and loopback addresses")
		case token != "" && !hasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send the server's token, as the header Authorization: Bearer TOKEN or as the password in the URL")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func fromAnotherOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	origin := r.Header.Get("Origin")
	parsed, err := url.Parse(origin)
	return origin != "" && (err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host))
}

func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

func hasToken(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = bearer
	}
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token)) // equal lengths, so time tells nothing
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
