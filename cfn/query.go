package cfn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// This file calls AWS's Query APIs with the SDK's signer alone. Cairn needs four listings from RDS, ElastiCache and EC2,
// whose clients are among the SDK's largest packages: they would slow every build, and add their tables to a small pod.

// maxQueryReply is far more than a full page of any of those listings.
const maxQueryReply = 8 << 20

// queryAction is one call of a Query API.
type queryAction struct {
	// service is the name in IAM, in signatures and in the host. sdkID is the one in the SDK's settings.
	service, sdkID, version, name string
}

// query makes a call that is safe to repeat, and decodes the XML of its answer.
func query[Out any](ctx context.Context, s *Session, action queryAction, form url.Values) (*Out, error) {
	op := func(ctx context.Context, form *url.Values, _ ...func(*struct{})) (*Out, error) {
		out := new(Out)
		return out, action.post(ctx, s.regional, *form, out)
	}
	return invoke(ctx, s, s.serviceRead(action.service, action.name), op, &form)
}

// post fails with the SDK's own types of error, so that classify reads them alike.
func (a queryAction) post(ctx context.Context, cfg aws.Config, form url.Values, out any) error {
	request, err := a.request(ctx, cfg, form)
	if err != nil {
		return err
	}
	response, err := cfg.HTTPClient.Do(request)
	if err != nil {
		return &smithyhttp.RequestSendError{Err: err}
	}
	defer func() { _ = response.Body.Close() }()
	decoder := xml.NewDecoder(io.LimitReader(response.Body, maxQueryReply))
	if response.StatusCode == http.StatusOK {
		err = a.decodeAnswer(decoder, out)
	} else {
		err = decodeRefusal(decoder)
	}
	if err != nil {
		return &smithyhttp.ResponseError{Response: &smithyhttp.Response{Response: response}, Err: err}
	}
	return nil
}

func (a queryAction) request(ctx context.Context, cfg aws.Config, form url.Values) (*http.Request, error) {
	endpoint, err := a.endpoint(ctx, cfg)
	if err != nil {
		return nil, errorf(Invalid, "there is no endpoint for %s: %v", a.sdkID, err)
	}
	fields := url.Values{"Action": {a.name}, "Version": {a.version}}
	maps.Copy(fields, form)
	body := fields.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(endpoint, "/")+"/", strings.NewReader(body))
	if err != nil {
		return nil, errorf(Invalid, "the endpoint for %s cannot be used: %v", a.sdkID, err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	keys, err := cfg.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256([]byte(body))
	return request, v4.NewSigner().SignHTTP(ctx, keys, request, hex.EncodeToString(hash[:]), a.service, cfg.Region, time.Now())
}

// decodeAnswer checks the root, or a proxy's page of HTML would read as an empty listing.
func (a queryAction) decodeAnswer(decoder *xml.Decoder, out any) error {
	for {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		if root, isElement := token.(xml.StartElement); isElement && root.Name.Local == a.name+"Response" {
			return decoder.DecodeElement(out, &root)
		} else if isElement {
			return xml.UnmarshalError("the answer is a " + root.Name.Local)
		}
	}
}

func decodeRefusal(decoder *xml.Decoder) error {
	type refusal struct{ Code, Message string }
	var body struct {
		Error refusal
		EC2   refusal `xml:"Errors>Error"`
	}
	if err := decoder.Decode(&body); err != nil {
		return err
	}
	given := cmp.Or(body.Error, body.EC2)
	return &smithy.GenericAPIError{Code: cmp.Or(given.Code, "UnknownError"), Message: given.Message}
}

// endpoint follows the settings that the SDK's client would. These services' hosts differ from CloudFormation's only in their
// first word, in every partition and with FIPS or dual stack, so its rules serve.
func (a queryAction) endpoint(ctx context.Context, cfg aws.Config) (string, error) {
	if custom := cmp.Or(a.ownEndpoint(ctx, cfg), aws.ToString(cfg.BaseEndpoint)); custom != "" {
		return custom, nil
	}
	fips := setting(cfg, func(source fipsSource) (aws.FIPSEndpointState, bool, error) { return source.GetUseFIPSEndpoint(ctx) })
	dualStack := setting(cfg, func(source dualStackSource) (aws.DualStackEndpointState, bool, error) {
		return source.GetUseDualStackEndpoint(ctx)
	})
	resolved, err := cloudformation.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, cloudformation.EndpointParameters{
		Region:       &cfg.Region,
		UseFIPS:      new(fips == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(dualStack == aws.DualStackEndpointStateEnabled),
	})
	return strings.Replace(resolved.URI.String(), "//cloudformation", "//"+a.service, 1), err
}

// ownEndpoint is the one that is set for this service alone, such as by AWS_ENDPOINT_URL_RDS.
func (a queryAction) ownEndpoint(ctx context.Context, cfg aws.Config) string {
	ignored := setting(cfg, func(source ignoreSource) (bool, bool, error) { return source.GetIgnoreConfiguredEndpoints(ctx) })
	// The environment's endpoint for all services wins over a profile's for one.
	outranked := os.Getenv("AWS_ENDPOINT_URL") != "" && os.Getenv("AWS_ENDPOINT_URL_"+strings.ToUpper(a.sdkID)) == ""
	if ignored || outranked {
		return ""
	}
	return setting(cfg, func(source endpointSource) (string, bool, error) { return source.GetServiceBaseEndpoint(ctx, a.sdkID) })
}

// What the SDK's sources of settings may offer.
type (
	fipsSource interface {
		GetUseFIPSEndpoint(context.Context) (aws.FIPSEndpointState, bool, error)
	}
	dualStackSource interface {
		GetUseDualStackEndpoint(context.Context) (aws.DualStackEndpointState, bool, error)
	}
	ignoreSource interface {
		GetIgnoreConfiguredEndpoints(context.Context) (bool, bool, error)
	}
	endpointSource interface {
		GetServiceBaseEndpoint(context.Context, string) (string, bool, error)
	}
)

// setting returns the value from the first source that has one.
func setting[Source, Value any](cfg aws.Config, get func(Source) (Value, bool, error)) Value {
	for _, candidate := range cfg.ConfigSources {
		if source, offers := candidate.(Source); offers {
			if value, found, err := get(source); found && err == nil {
				return value
			}
		}
	}
	var unset Value
	return unset
}
