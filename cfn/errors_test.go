package cfn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
)

func sdkError(status int, cause error) error {
	return &smithy.OperationError{ServiceID: "CloudFormation", OperationName: "UpdateStack", Err: &smithyhttp.ResponseError{
		Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}}, Err: cause,
	}}
}

func refusal(code, message string) error {
	return sdkError(http.StatusBadRequest, &smithy.GenericAPIError{Code: code, Message: message})
}

func TestClassifiesAWSsAnswers(t *testing.T) {
	const id = "arn:aws:cloudformation:eu-west-1:111122223333:stack/a/1"
	for _, tc := range []struct {
		code, message string
		want          Class
	}{
		{"ValidationError", "Stack with id a does not exist", NotFound},
		{"ValidationError", "Stack [a] does not exist", NotFound},
		{"ValidationError", "Stack:" + id + " does not exist", NotFound},
		{"ValidationError", "Resource Main does not exist for stack a", Invalid},
		{"ValidationError", "Template error: Stack [a] does not exist", Invalid},
		{"ValidationError", "No updates are to be performed.", NoChanges},
		{"ValidationError", "Stack:" + id + " is in UPDATE_IN_PROGRESS state and can not be updated.", Busy},
		{"ValidationError", "Stack [" + id + "] cannot be deleted while in status UPDATE_IN_PROGRESS", Busy},
		{"ValidationError", "Stack [a] cannot be deleted while TerminationProtection is enabled", Invalid},
		{"ValidationError", "RollbackUpdatedStack cannot be called from current stack status", Busy},
		{"ValidationError", "RollbackStack can only be called on any of the [UPDATE_FAILED, CREATE_FAILED] statuses.", Busy},
		{"ValidationError", "Stack [a] already exists and cannot be created again with the changeSet [b].", AlreadyExists},
		{"ValidationError", "Role arn:aws:iam::111122223333:role/a is invalid or cannot be assumed", Invalid},
		{"AlreadyExistsException", "Stack [a] already exists", AlreadyExists},
		{"TokenAlreadyExistsException", "The client request token t has already been used for this stack.", TokenUsed},
		{"InsufficientCapabilitiesException", "Requires capabilities : [CAPABILITY_IAM]", Invalid},
		{"Throttling", "Rate exceeded", Throttled},
		{"LimitExceededException", "Limit for stacks has been exceeded", QuotaExceeded},
		{"LimitExceededException", "Limit for stack has been exceeded", QuotaExceeded},
		{"LimitExceededException", "ChangeSet limit exceeded for stack " + id, Invalid},
		{"ChangeSetNotFound", "ChangeSet [b] does not exist", NotFound},
		{"InvalidChangeSetStatus", "ChangeSet [b] cannot be executed in its current status of [FAILED]", Invalid},
		{"InvalidChangeSetStatus", "ChangeSet [b] cannot be executed in its current status of [CREATE_IN_PROGRESS]", Busy},
		{"AccessDenied", "User: u is not authorized to perform: cloudformation:UpdateStack", AccessDenied},
		{"ExpiredToken", "The security token included in the request is expired", BadCredentials},
		{"ExpiredTokenException", "The security token included in the request is expired", BadCredentials},
		{"RequestExpired", "Request has expired.", BadCredentials},
		{"TokenRefreshRequired", "The provided token must be refreshed.", BadCredentials},
		{"InvalidClientTokenId", "The security token included in the request is invalid", BadCredentials},
	} {
		err := classify(refusal(tc.code, tc.message))
		assert.Equal(t, tc.want, ClassOf(fmt.Errorf("wrapped: %w", err)), tc.message)
		assert.EqualError(t, err, tc.message)
	}
}

func TestTheCodeAndNotTheHTTPStatusTellsBadKeysFromAMissingPermission(t *testing.T) {
	for code, want := range map[string]Class{"ExpiredToken": BadCredentials, "InvalidAccessKeyId": BadCredentials, "Novel": AccessDenied} {
		assert.Equal(t, want, ClassOf(sdkError(http.StatusForbidden, &smithy.GenericAPIError{Code: code})), code)
	}
	assert.Equal(t, BadCredentials, ClassOf(sdkError(http.StatusUnauthorized, &smithy.GenericAPIError{Code: "Novel"})))
}

func TestAnUnknownOutcomeIsUnavailable(t *testing.T) {
	for want, err := range map[string]error{
		"broken": sdkError(500, &smithy.GenericAPIError{Code: "Novel", Message: "broken"}),
		"AWS gave an unreadable answer (HTTP 200)": sdkError(200, &smithy.DeserializationError{Err: errors.New("EOF")}),
		"cannot reach AWS: connection reset":       sdkError(0, &smithyhttp.RequestSendError{Err: errors.New("connection reset")}),
		"AWS did not answer in time":               sdkError(0, &smithy.CanceledError{Err: context.DeadlineExceeded}),
	} {
		assert.Equal(t, Unavailable, ClassOf(err), want)
		assert.EqualError(t, classify(err), want)
	}
	assert.Empty(t, ClassOf(nil))
}

func TestAMessageIsOneShortLineWithoutTheTemplate(t *testing.T) {
	quoted := "1 validation error detected: Value '{\n\"secret\": \"' at 'x'\"}' at 'templateBody' failed to satisfy constraint: " +
		"Member must have length less than or equal to 51200"
	assert.EqualError(t, classify(refusal("ValidationError", quoted)),
		"1 validation error detected: Value at 'templateBody' failed to satisfy constraint: Member must have length less than or equal "+
			"to 51200")

	long := classify(refusal("ValidationError", strings.Repeat("é\n", 2000))).Error()
	assert.LessOrEqual(t, len(long), 800)
	assert.True(t, utf8.ValidString(long))
	assert.NotContains(t, long, "\n")
}

func TestReadsFailureReasons(t *testing.T) {
	for reason, want := range map[string][3]bool{ // denied, transient, taken
		"Action denied by stack policy: Statement [#1] does not allow [Update:Replace] for resource [*]":    {true, false, false},
		"You must wait 60 seconds after deleting a queue before you can create another with the same name.": {false, true, false},
		`Resource handler returned message: "Rate exceeded" (HandlerErrorCode: Throttling)`:                 {false, true, false},
		"Attempt to change a resource which is still in use: Index is being created":                        {false, true, false},
		"orders already exists in stack arn:aws:cloudformation:eu-west-1:111122223333:stack/a/1":            {false, false, true},
		"Invalid value for the parameter ThrottlingRateLimit":                                               {},
		"Cannot perform more than one GSI creation or deletion in a single update":                          {},
	} {
		assert.Equal(t, want, [3]bool{DeniedByPolicy(reason), Transient(reason), NameTaken(reason)}, reason)
	}
}

func TestFindsTheCauseInsideADriftDetectionsSummary(t *testing.T) {
	for cause, want := range map[string]Class{"Rate exceeded": Throttled, "Internal Failure": Unavailable, "Access denied": ""} {
		summary := `{"Summary":"Failed to detect drift on resources [Main]","Failures":[{"Resource":"Main","FailureReason":"` + cause +
			`"}]}`
		assert.Equal(t, want, classOfReason(summary), cause)
	}
}

func TestStatusesAreTheSDKs(t *testing.T) {
	var want []Status
	for _, status := range types.StackStatus("").Values() {
		want = append(want, Status(status))
	}
	assert.ElementsMatch(t, want, Statuses())
	assert.False(t, StatusReviewInProgress.InProgress())
	assert.True(t, StatusUpdateCompleteCleanupInProgress.InProgress())
}
