package cfntest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-operator/cairn/cfn/cfntest/internal/template"
)

// This file serves the two reads of the Cloud Control API.

const cloudControl = "cloudcontrolapi"

// controlPageSize is small so that callers meet pages. Each handler has its own, and MaxResults is reported to be ignored.
const controlPageSize = 20

type controlInput struct{ TypeName, Identifier, NextToken, ResourceModel string }

type resourceDescription struct{ Identifier, Properties string }

func controlCall(serve func(*Server, *request, controlInput, TypeInfo) (map[string]any, error)) handler {
	return func(s *Server, r *request) ([]byte, error) {
		var in controlInput
		if err := json.Unmarshal(r.body, &in); err != nil {
			return nil, refuse("SerializationException", "%v", err)
		}
		info, known := s.typeInfo(in.TypeName)
		if !known {
			return nil, refuse("TypeNotFoundException", "The type '%s' cannot be found.", in.TypeName)
		}
		out, err := serve(s, r, in, info)
		if err != nil {
			return nil, err
		}
		out["TypeName"] = in.TypeName
		return json.Marshal(out)
	}
}

func unsupported(awsType, action string) error {
	return refuse("UnsupportedActionException", "Resource type %s does not support %s action", awsType, action)
}

// handlerFailure is how Cloud Control passes on a handler's error. Its token differs each time.
func handlerFailure(r *request, code, handlerCode, message string) error {
	return refuse(code, "%s Handler returned status FAILED: %s (HandlerErrorCode: %s, RequestToken: %s)", r.Type, message, handlerCode, r.id)
}

// controlError words a fault as Cloud Control does. One that names a type comes from that type's handler.
func (f *activeFault) controlError(r *request) error {
	code, message := f.Code, cmp.Or(f.Message, defaultMessage(f.Code, r))
	switch {
	case f.limiter != nil, code == "Throttling":
		return refuse("ThrottlingException", "Rate exceeded")
	case strings.HasPrefix(code, "AccessDenied"):
		service, kind, _ := strings.Cut(strings.TrimPrefix(r.Type, "AWS::"), "::")
		action := "cloudformation:" + r.Action
		if f.Type != "" {
			action = strings.ToLower(service) + ":Describe" + kind
		}
		code = "AccessDeniedException"
		message = cmp.Or(f.Message, fmt.Sprintf(
			"User: %s is not authorized to perform: %s because no identity-based policy allows the %[2]s action", r.Caller, action))
	}
	if f.Type != "" {
		return handlerFailure(r, code, strings.TrimSuffix(code, "Exception"), message)
	}
	return refuse(code, "%s", message)
}

func (s *Server) getResource(r *request, in controlInput, info TypeInfo) (map[string]any, error) {
	if !info.canImport() {
		return nil, unsupported(in.TypeName, "READ")
	}
	identifier, err := info.parseIdentifier(in.Identifier)
	if err != nil {
		return nil, err
	}
	t := cmp.Or(s.byIdentifier(r.region, in.TypeName, identifier), s.byOtherName(r.region, in.TypeName, identifier))
	if t == nil {
		return nil, handlerFailure(r, "ResourceNotFoundException", "NotFound",
			fmt.Sprintf("Resource of type '%s' with identifier '%s' was not found.", in.TypeName, identifier))
	}
	if r.region.isMisdirected(t) {
		return nil, handlerFailure(r, "GeneralServiceException", "GeneralServiceException", misdirected)
	}
	return map[string]any{"ResourceDescription": resourceDescription{identifier, template.Text(s.model(t))}}, nil
}

func (s *Server) listResources(r *request, in controlInput, info TypeInfo) (map[string]any, error) {
	if !info.canImport() || info.Reads.NoList {
		return nil, unsupported(in.TypeName, "LIST")
	}
	within, err := info.parseResourceModel(in)
	if err != nil {
		return nil, err
	}
	// A token names the last resource that was given, so that a deletion between two pages hides no other.
	after, err := strconv.ParseInt(cmp.Or(in.NextToken, "0"), 36, 0)
	if err != nil {
		return nil, refuse("InvalidRequestException", "Invalid NextToken")
	}
	things := slices.DeleteFunc(s.thingsIn(r.region, in.TypeName), func(t *thing) bool {
		return int64(t.serial) <= after ||
			slices.ContainsFunc(info.Reads.ListedWithin, func(name string) bool { return !template.Equal(within[name], t.Properties[name]) })
	})
	out := map[string]any{}
	if len(things) > controlPageSize {
		things = things[:controlPageSize]
		out["NextToken"] = strconv.FormatInt(int64(things[controlPageSize-1].serial), 36)
	}
	descriptions := []resourceDescription{}
	for _, t := range things {
		descriptions = append(descriptions, resourceDescription{identifierOf(t, info), template.Text(s.listed(t, info))})
	}
	out["ResourceDescriptions"] = descriptions
	return out, nil
}

func (info TypeInfo) parseResourceModel(in controlInput) (model map[string]any, err error) {
	const problem = "Missing or invalid ResourceModel property in %s list handler request input.%s"
	if template.Decode(cmp.Or(in.ResourceModel, "{}"), &model) != nil {
		return nil, refuse("InvalidRequestException", problem, in.TypeName, "")
	}
	for _, name := range info.Reads.ListedWithin {
		if model[name] == nil {
			return nil, refuse("InvalidRequestException", problem, in.TypeName, "Required property: (#: required key ["+name+"] not found)")
		}
	}
	return model, nil
}

// listed is what a type's list handler returns for a resource. Most give only its identifier. Those that give more
// pass on what their service's own listing has, which holds tags only in RDS.
func (s *Server) listed(t *thing, info TypeInfo) map[string]any {
	switch strings.TrimPrefix(t.Type, "AWS::") {
	case "RDS::DBInstance", "RDS::DBCluster":
		return s.model(t)
	case "Logs::LogGroup", "Lambda::Function", "ElasticLoadBalancingV2::LoadBalancer", "ElasticLoadBalancingV2::TargetGroup":
		model := s.model(t)
		for _, name := range []string{info.TagProperty, "LoadBalancerAttributes", "TargetGroupAttributes", "Targets"} {
			delete(model, name)
		}
		return model
	}
	return identifying(t, info)
}

// shows reports whether a resource is in this account, and either in this region or of a type that has none.
func (r *region) shows(t *thing) bool {
	global := strings.HasPrefix(t.Type, "AWS::Route53::") || strings.HasPrefix(t.Type, "AWS::CloudFront::")
	return t.Account == r.Account && (global || r.key(t.Type, t.Name) == t.region.key(t.Type, t.Name))
}

const misdirected = "null (Service: S3, Status Code: 301, Request ID: null)"

// isMisdirected is true of a bucket in another region, which a listing shows and nothing here can read or import.
func (r *region) isMisdirected(t *thing) bool {
	return t.Type == bucketType && t.region.Region != r.Region
}

func (s *Server) thingsIn(r *region, awsType string) []*thing {
	return slices.DeleteFunc(s.thingsOf(awsType), func(t *thing) bool { return !r.shows(t) })
}
