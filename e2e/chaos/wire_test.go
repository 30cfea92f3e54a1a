package chaos

import (
	"bytes"
	"cmp"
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
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
	began time.Time
	// served is set once the instance has called AWS, and so has got through its start.
	served atomic.Bool
	// tenure is nil unless the instance is a replica.
	tenure *tenure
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
	fate, code := w.fateOf(c)
	if fate == refused {
		w.log.count(writeRefused)
		if c.subject != "" {
			w.log.add(c.subject, "Kubernetes refuses %s with %d", c.name, code)
		}
		return refusalWith(code), nil
	}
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

func refusalWith(code int) *http.Response {
	status := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "", 0, false).ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	return jsonResponse(code, status)
}

func jsonResponse(code int, body any) *http.Response {
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	reply.WriteHeader(code)
	_ = json.NewEncoder(reply).Encode(body) // A recorder takes everything.
	return reply.Result()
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
	if strings.Contains(path, "/leases") && w.tenure != nil {
		return w.renewLease(request)
	}
	if strings.Contains(path, "/events") {
		// No invariant reads Events, and storing them would only slow the round down.
		return jsonResponse(http.StatusOK, fields{"apiVersion": "v1", "kind": "Event"}), nil
	}
	c := call{write: request.Method != http.MethodGet, subject: objectIn(path), name: request.Method + " " + path}
	return w.carry(c, func() (*http.Response, error) {
		if s, isObject := slotNamed(c.subject); isObject && strings.HasSuffix(path, "/status") {
			return w.saveStatus(s, request, body)
		}
		sent := time.Now()
		response, err := w.next.RoundTrip(request)
		switch {
		case err != nil || !c.write || response.StatusCode != http.StatusOK:
		case strings.HasSuffix(path, "/accounts/"+v1alpha1.DefaultAccount+"/status") && request.Method == http.MethodPut:
			w.log.saved(accountSubject, sent)
		case c.subject != "" && strings.HasSuffix(path, "/status"):
			w.sawOther(c.subject, body)
		case c.subject != "" && request.Method == http.MethodPatch:
			w.log.add(c.subject, "patch: %s", body)
		}
		return response, err
	})
}

// accountSubject stands for the Account among the names of objects.
const accountSubject = "the Account"

func (w kubeWire) renewLease(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := w.next.RoundTrip(request)
	if err == nil && request.Method != http.MethodGet && response.StatusCode < http.StatusMultipleChoices {
		w.tenure.with(func() { w.tenure.renewed = sent })
	}
	return response, err
}

func (w kubeWire) saveStatus(s slot, request *http.Request, body []byte) (*http.Response, error) {
	object := &v1alpha1.Resource{}
	if err := json.Unmarshal(body, object); err != nil {
		return nil, err
	}
	var stack deployed
	if isReady(object) && object.Status.Stack != nil {
		stack = look(w.cloud.Sim, object.Status.Stack.Name)
	}
	sent := time.Now()
	response, err := w.next.RoundTrip(request)
	switch {
	case err != nil || response.StatusCode >= http.StatusInternalServerError:
		w.log.see(s.name(), func(seen *lastSeen) { seen.saved = nil })
	case response.StatusCode == http.StatusOK:
		w.log.saved(s.name(), sent)
		w.sawStatus(s, object, sent, stack)
		w.log.addAt(time.Now(), s.name(), func() string { return describeStatus(object) })
	}
	return response, err
}

func describeStatus(object *v1alpha1.Resource) string {
	status := object.Status
	text := fmt.Sprintf("status: generation %d, %s", status.ObservedGeneration, harness.Reason(object))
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
	if drifted := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted); drifted != nil || status.Drift != nil {
		text += fmt.Sprintf(", drifted %t %+v", drifted != nil && drifted.Status == "True", status.Drift)
	}
	if status.Blueprint != nil {
		text += fmt.Sprintf(", %+v", *status.Blueprint)
	}
	return fmt.Sprintf("%s: %.300s", text, harness.Message(object))
}

const signatureTime = "20060102T150405Z"

// awsWire calls the simulator directly, so that no request is still on its way after a cut.
type awsWire struct{ *wire }

var (
	awsRead  = regexp.MustCompile(`^(?:Describe|Detect|List|Get)`)
	awsReply = regexp.MustCompile(`<(?:StackStatus|Status|Message)>([^<]*)`)
)

func (w awsWire) Do(request *http.Request) (*http.Response, error) {
	request, body, err := takeBody(request)
	if err != nil {
		return nil, err
	}
	form, _ := url.ParseQuery(string(body)) // A call in another format has no stack to name.
	_, target, _ := strings.Cut(request.Header.Get("X-Amz-Target"), ".")
	action := cmp.Or(form.Get("Action"), target)
	stack := form.Get("StackName")
	c := call{toAWS: true, write: !awsRead.MatchString(action), subject: objectIn(stack), name: action}
	w.served.Store(true)
	if w.tenure != nil && c.write && action != "" {
		signed, _ := time.Parse(signatureTime, request.Header.Get("X-Amz-Date")) // The SDK signs every call.
		arrives, forbidden := w.tenure.admit(signed)
		if forbidden {
			w.log.violate(violated(oneWriter, c.subject, "was sent %s by the old leader", action))
		}
		if !arrives {
			w.log.count("fault: writes that a paused leader had already sent, and that were lost")
			return nil, errLost
		}
	}
	return w.carry(c, func() (*http.Response, error) {
		if action == "DeleteStack" {
			w.log.deleting(usesOf(stack, w.cloud.Sim.Stacks()))
		}
		if action == "GetResource" {
			var input struct{ Identifier string }
			_ = json.Unmarshal(body, &input) // The SDK has written it.
			w.log.read(input.Identifier)
		}
		reply, accepted := httptest.NewRecorder(), w.watchImport(c.subject, form)
		w.cloud.Sim.ServeHTTP(reply, request)
		if reply.Code == http.StatusOK {
			accepted()
			w.sawWrite(c.subject, action)
		}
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
