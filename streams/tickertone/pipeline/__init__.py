"""The pure part of the job: raw records to scored mentions, and mentions to buckets and z."""
