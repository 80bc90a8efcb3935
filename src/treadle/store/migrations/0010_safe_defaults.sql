-- When a token stops working: at a fixed time, or after that long without use. NULL for never.
ALTER TABLE tokens ADD COLUMN expires_at BIGINT;
ALTER TABLE tokens ADD COLUMN max_idle BIGINT;
ALTER TABLE tokens ADD COLUMN used_at BIGINT;

-- The time of the latest edit, where `since` is that of the first.
ALTER TABLE footprints ADD COLUMN edited_at BIGINT;
