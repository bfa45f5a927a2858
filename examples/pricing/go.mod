module example.com/pricing

go 1.25.0

require (
	google.golang.org/protobuf v1.36.6
	k8s.io/api v0.34.1
)
