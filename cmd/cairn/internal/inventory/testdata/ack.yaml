apiVersion: v1
kind: List
items:
- apiVersion: s3.services.k8s.aws/v1alpha1
  kind: Bucket
  metadata: {name: shop.assets, namespace: shop}
  spec: {name: shop-assets, policy: '{"Statement": []}'}
  status:
    ackResourceMetadata: {arn: "arn:aws:s3:::shop-assets", ownerAccountID: "111122223333", region: eu-west-1}
- apiVersion: sqs.services.k8s.aws/v1alpha1
  kind: Queue
  metadata: {name: orders, namespace: shop}
  spec: {queueName: orders, policy: '{"Statement": []}'}
  status:
    ackResourceMetadata: {arn: "arn:aws:sqs:eu-west-1:111122223333:orders"}
    queueURL: https://sqs.eu-west-1.amazonaws.com/111122223333/orders
- apiVersion: apigatewayv2.services.k8s.aws/v1alpha1
  kind: Route
  metadata: {name: home, namespace: shop}
  spec:
    apiRef:
      from: {name: front, namespace: edge}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
    routeID: route1
- apiVersion: apigatewayv2.services.k8s.aws/v1alpha1
  kind: Route
  metadata: {name: lost, namespace: shop}
  spec:
    apiRef:
      from: {name: front}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
    routeID: route2
- apiVersion: apigatewayv2.services.k8s.aws/v1alpha1
  kind: API
  metadata:
    name: front
    namespace: edge
    annotations: {services.k8s.aws/read-only: "true"}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
    apiID: api2
- apiVersion: ssm.services.k8s.aws/v1alpha1
  kind: Parameter
  metadata: {name: from-git, namespace: shop}
  spec: {name: /shop/key, value: hunter2}
- apiVersion: ecr.services.k8s.aws/v1alpha1
  kind: Repository
  metadata: {name: taken, namespace: shop}
  spec: {name: web}
  status:
    ackResourceMetadata: {arn: "arn:aws:ecr:eu-west-1:111122223333:repository/web"}
    conditions:
    - {type: ACK.Terminal, status: "True", message: Resource already exists}
- apiVersion: dynamodb.services.k8s.aws/v1alpha1
  kind: Table
  metadata: {name: going, namespace: shop, deletionTimestamp: "2026-01-01T00:00:00Z"}
  spec: {tableName: carts}
  status:
    ackResourceMetadata: {arn: "arn:aws:dynamodb:eu-west-1:111122223333:table/carts"}
- apiVersion: ec2.services.k8s.aws/v1alpha1
  kind: RouteTable
  metadata: {name: public, namespace: edge}
  spec:
    routes: [{destinationCIDRBlock: 0.0.0.0/0, gatewayID: igw-0a1b}]
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
    routeTableID: rtb-0a1b
- apiVersion: apigateway.services.k8s.aws/v1alpha1
  kind: Integration
  metadata: {name: get-cart, namespace: edge}
  spec: {restAPIID: api1, resourceRef: {from: {name: cart}}, httpMethod: GET}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
- apiVersion: apigateway.services.k8s.aws/v1alpha1
  kind: Method
  metadata: {name: get-cart, namespace: edge}
  spec: {restAPIID: api1, resourceID: res1, httpMethod: GET}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
- apiVersion: apigateway.services.k8s.aws/v1alpha1
  kind: Resource
  metadata: {name: cart, namespace: edge}
  spec: {restAPIID: api1, pathPart: cart}
  status:
    ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1}
    id: res1
- apiVersion: v1
  kind: Secret
  metadata: {name: login, namespace: shop}
  stringData: {password: hunter2}
