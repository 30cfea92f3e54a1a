package cfn

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
)

// LiveResource is a resource as AWS's Cloud Control API shows it, whoever made it.
type LiveResource struct {
	// Identifier has the parts of the type's primary identifier, with "|" between them.
	Identifier string
	// Properties go by AWS's names, and numbers are json.Number. Read-only properties and defaults are there, and write-only
	// ones are not. Some hold secrets.
	Properties map[string]any
}

// Listing asks for one page of a type's resources.
type Listing struct {
	Type string
	// Within names the parent, for a type that is listed only within one, such as a load balancer's listeners.
	Within map[string]string
	// Page is empty for the first, and then what the one before gave.
	Page string
}

// ReadResource reads one resource. It fails with NotFound, which may be ErrOtherRegion, or with Unsupported if the type cannot be read.
func (s *Session) ReadResource(ctx context.Context, awsType, identifier string) (LiveResource, error) {
	get, _ := s.cloudControl()
	out, err := invoke(ctx, s, s.controlCall("GetResource"), get, &cloudcontrol.GetResourceInput{TypeName: &awsType, Identifier: &identifier})
	var resource LiveResource
	if err == nil && out.ResourceDescription == nil {
		err = errorf(Unavailable, "AWS's answer describes no %s", awsType)
	} else if err == nil {
		resource, err = decodeLive(awsType, *out.ResourceDescription)
	}
	if awsType == "AWS::S3::Bucket" && isBucketOutside(s.Region(), resource, err) {
		return LiveResource{}, ErrOtherRegion
	}
	return resource, err
}

// ListResources returns one page, which may be empty, and the next page's name or "". Most types list few properties
// beyond the identifier: ReadResource gives the rest. The buckets of every region are listed.
func (s *Session) ListResources(ctx context.Context, listing Listing) (resources []LiveResource, next string, err error) {
	in := &cloudcontrol.ListResourcesInput{TypeName: &listing.Type}
	if listing.Page != "" {
		in.NextToken = &listing.Page
	}
	if len(listing.Within) > 0 {
		model, _ := json.Marshal(listing.Within) // Strings always encode.
		in.ResourceModel = new(string(model))
	}
	_, list := s.cloudControl()
	out, err := invoke(ctx, s, s.controlCall("ListResources"), list, in)
	if err != nil {
		return nil, "", err
	}
	for _, description := range out.ResourceDescriptions {
		resource, err := decodeLive(listing.Type, description)
		if err != nil {
			return nil, "", err
		}
		resources = append(resources, resource)
	}
	return resources, aws.ToString(out.NextToken), nil
}

func (s *Session) controlCall(action string) call {
	return call{service: "cloudcontrol", action: action, attempts: readAttempts, limiter: s.shared.controlLimiter}
}

// decodeLive never quotes the properties, which may hold a secret.
func decodeLive(awsType string, description types.ResourceDescription) (LiveResource, error) {
	resource := LiveResource{Identifier: aws.ToString(description.Identifier), Properties: map[string]any{}}
	if text := aws.ToString(description.Properties); text != "" {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&resource.Properties) != nil {
			return LiveResource{}, errorf(Unavailable, "AWS's description of the %s %s is not a JSON object", awsType, resource.Identifier)
		}
	}
	return resource, nil
}
