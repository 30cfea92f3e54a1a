package lease

import "net/http"

// Transport holds writes to Kubernetes back as Wait does. A deposed leader would publish outputs that are out of date.
func (f *Fence) Transport(next http.RoundTripper) http.RoundTripper { return fenced{f, next} }

type fenced struct {
	fence *Fence
	next  http.RoundTripper
}

func (t fenced) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return t.next.RoundTrip(request)
	}
	if err := t.fence.Wait(request.Context()); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t fenced) WrappedRoundTripper() http.RoundTripper { return t.next }
