package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

var (
	errCut  = errors.New("this instance has been stopped")
	errLost = errors.New("the reply was lost")
)

// wire carries one instance's calls. Once it is cut, none gets through, as after a crash.
type wire struct {
	*operator
	alive context.Context
	cut   context.CancelFunc
}

type call struct {
	toAWS, write  bool
	subject, name string
}

func (w *wire) carry(c call, send func() (*http.Response, error)) (*http.Response, error) {
	if w.alive.Err() != nil {
		return nil, errCut
	}
	peer := "Kubernetes"
	if c.toAWS {
		peer = "AWS"
	}
	stop := func(when string) {
		w.cut()
		w.log.count("fault: operator stopped " + when + " a call to " + peer)
		w.log.add("", "the operator is stopped %s %s %s", when, c.name, c.subject)
	}
	fate := w.fateOf(c.toAWS, c.write)
	if fate == cutBefore {
		stop("before")
		return nil, errCut
	}
	response, err := send()
	if err != nil || fate == answered {
		return response, err
	}
	_ = response.Body.Close() // Nobody will read it.
	if fate == cutAfter {
		stop("after")
		return nil, errCut
	}
	w.log.count("fault: replies lost from " + peer)
	if c.subject != "" {
		w.log.add(c.subject, "the reply to %s is lost", c.name)
	}
	return nil, errLost
}

// takeBody reads a request's body, and returns a copy of the request that still has it.
func takeBody(request *http.Request) (*http.Request, []byte, error) {
	if request.Body == nil {
		return request, nil, nil
	}
	body, err := io.ReadAll(request.Body)
	copied := *request
	copied.Body = io.NopCloser(bytes.NewReader(body))
	return &copied, body, errors.Join(err, request.Body.Close())
}

type kubeWire struct {
	*wire
	next http.RoundTripper
}

func (w kubeWire) RoundTrip(request *http.Request) (*http.Response, error) {
	request, body, err := takeBody(request)
	if err != nil {
		return nil, err
	}
	path := request.URL.Path
	c := call{
		write: request.Method != http.MethodGet && !strings.Contains(path, "/events"), subject: objectIn(path), name: request.Method + " " + path,
	}
	return w.carry(c, func() (*http.Response, error) {
		sent := time.Now()
		response, err := w.next.RoundTrip(request)
		switch {
		case err != nil || !c.write || c.subject == "" || response.StatusCode != http.StatusOK:
		case strings.HasSuffix(path, "/status"):
			w.log.saved(c.subject, sent)
			w.log.addAt(time.Now(), c.subject, func() string { return describeStatus(body) })
		case request.Method == http.MethodPatch:
			w.log.add(c.subject, "patch: %s", body)
		}
		return response, err
	})
}

func describeStatus(body []byte) string {
	var object v1alpha1.Resource
	if err := json.Unmarshal(body, &object); err != nil {
		return "status: " + err.Error()
	}
	status := object.Status
	text := fmt.Sprintf("status: generation %d, %s", status.ObservedGeneration, harness.Reason(&object))
	if stack := status.Stack; stack != nil {
		text += fmt.Sprintf(", stack %.8s %s %s %v",
			stack.ID[strings.LastIndex(stack.ID, "/")+1:], stack.Status, stack.ChangeSet, stack.References)
	}
	if status.Operation != nil {
		text += ", operation " + string(status.Operation.Type)
	}
	if plan := status.Plan; plan != nil {
		text += fmt.Sprintf(", %s to %s", plan.ID, plan.Purpose)
	}
	return fmt.Sprintf("%s: %.160s", text, harness.Message(&object))
}

// awsWire calls the simulator directly, so that no request is still on its way after a cut.
type awsWire struct{ *wire }

var (
	awsRead  = regexp.MustCompile(`^(?:Describe|List|Get)`)
	awsReply = regexp.MustCompile(`<(?:StackStatus|Status|Message)>([^<]*)`)
)

func (w awsWire) Do(request *http.Request) (*http.Response, error) {
	request, body, err := takeBody(request)
	if err != nil {
		return nil, err
	}
	form, _ := url.ParseQuery(string(body)) // A call in another format has no stack to name.
	action := form.Get("Action")
	stack := form.Get("StackName")
	c := call{toAWS: true, write: !awsRead.MatchString(action), subject: objectIn(stack), name: action}
	return w.carry(c, func() (*http.Response, error) {
		if action == "DeleteStack" {
			w.log.deleting(usesOf(stack, w.cloud.Sim.Stacks()))
		}
		reply := httptest.NewRecorder()
		w.cloud.Sim.ServeHTTP(reply, request)
		if action == "CreateStack" && reply.Code == http.StatusOK {
			created, _ := w.cloud.Sim.Stack(stack)
			w.log.born(created.ID)
		}
		if action == "CreateChangeSet" && reply.Code == http.StatusOK {
			w.log.previewed(c.subject, form.Get("ChangeSetName"))
		}
		text := reply.Body.Bytes()
		if c.subject != "" {
			w.log.addAt(time.Now(), c.subject, func() string {
				if match := awsReply.FindSubmatch(text); match != nil {
					return fmt.Sprintf("AWS: %s: %.160s", action, match[1])
				}
				return "AWS: " + action
			})
		}
		return reply.Result(), nil
	})
}
