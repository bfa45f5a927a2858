module example.com/jobs

go 1.25.0

require (
	google.golang.org/grpc v1.75.0
	google.golang.org/protobuf v1.36.6
)
