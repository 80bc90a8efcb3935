"""Import other tools' boards, and export projects."""
